#include "learner/off_policy/tracked.h"

#include <cmath>
#include <utility>

namespace troupe {

Tracked::Tracked(std::string name, const PolicySpec* policy, Trainee trainee)
    : name_(std::move(name)),
      policy_(policy),
      trainee_(std::move(trainee)),
      recent_(trainee_.parameters().clone()),
      target_(trainee_.parameters().clone()) {}

void Tracked::Observe(const DeviceBatch& batch, int64_t gradient_steps) {
  if (!trainee_.standardizes()) return;
  const Tensor& closed = batch.links.closed;
  if (policy_ != nullptr) {
    trainee_.Observe(
        {{batch.frames.Inputs(*policy_), SelectAgents(closed, policy_->agents).reshape({1, -1})}},
        gradient_steps);
  } else {
    trainee_.Observe({{batch.frames.Global(), closed.amax(1).unsqueeze(0)}}, gradient_steps);
  }
  target_.narrow(0, 0, trainee_.moment_count())
      .copy_(parameters().narrow(0, 0, trainee_.moment_count()));
}

void Tracked::Follow(double rate, int64_t steps) {
  recent_.copy_(parameters());
  target_.lerp_(recent_, 1 - std::pow(1 - rate, steps));
}

Measurement Tracked::GradientNorm() const {
  return {policy_ != nullptr ? kPolicyGradientNorm : kCriticGradientNorm, name_};
}

void Tracked::Register(State& state) const {
  const std::string prefix = (policy_ != nullptr ? "policy/" : "critic/") + name_;
  trainee_.Register(prefix, state);
  state[prefix + "/target"] = target_;
}

}  // namespace troupe
