#include "learner/off_policy/tracked.h"

#include <utility>

namespace troupe {

Tracked::Tracked(std::string name, const PolicySpec* policy, Trainee trainee)
    : name_(std::move(name)),
      policy_(policy),
      trainee_(std::move(trainee)),
      target_(trainee_.parameters().clone()) {}

void Tracked::Observe(const DeviceBatch& batch, int64_t gradient_steps) {
  if (!trainee_.standardizes()) return;
  const Tensor& closed = batch.links.closed;
  if (policy_ != nullptr) {
    trainee_.Observe(batch.frames.Inputs(*policy_),
                     SelectAgents(closed, policy_->agents).reshape({1, -1}), gradient_steps);
  } else {
    trainee_.Observe(batch.frames.Global(), closed.amax(1).unsqueeze(0), gradient_steps);
  }
  target_.narrow(0, 0, trainee_.moment_count())
      .copy_(parameters().narrow(0, 0, trainee_.moment_count()));
}

Tensor Tracked::Step(const Tensor& gradient, double learning_rate, double target_rate) {
  const Tensor norm = trainee_.Step(gradient, learning_rate);
  target_.lerp_(parameters(), target_rate);
  return norm.view({1});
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
