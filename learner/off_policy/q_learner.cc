#include "learner/off_policy/q_learner.h"

#include <optional>

#include "learner/off_policy/mixer.h"
#include "learner/off_policy/off_policy.h"
#include "learner/tensors/heads.h"
#include "play/algorithms.h"
#include "play/architecture.h"

namespace troupe {
namespace {

// What `values` has for the legal action that `choosing` has most for, as [sample]. Both are
// [choice][sample], and an action's value is the sum of its parts'.
Tensor OfBestActions(const ActionSpace& space, const Tensor& values, const Tensor& choosing,
                     const Tensor& legal) {
  const std::vector<Tensor> parts = SplitParts(space, values);
  Tensor sum;
  for (size_t p = 0; const Tensor& part : SplitParts(space, Masked(choosing, legal))) {
    const Tensor best = Greatest(part);
    const Tensor value = (best * parts[p++]).sum(0).div_(best.sum(0));
    sum = sum.defined() ? sum + value : value;
  }
  return sum;
}

class QLearner : public OffPolicy {
 public:
  QLearner(const RunPlan& plan, std::unique_ptr<Compute> device)
      : OffPolicy(plan, std::move(device)), mixing_(TraitsOf(config()).mixing) {
    Phase& phase = phases_.emplace_back(Phase{.networks = policies_,
                                              .learning_rate = config().learning_rate(),
                                              .loss = std::bind_front(&QLearner::Loss, this)});
    if (mixing_ == Mixing::kNone) {
      for (const PolicySpec& policy : plan.policies) ExpectTemporalDifference(policy.name, phase);
      return;
    }
    ExpectTemporalDifference("team", phase);
    if (mixing_ == Mixing::kSum) return;
    mixer_ =
        phase.networks.emplace_back(AddCritic("mixer", HypernetworkShape(plan), /*head_gain=*/0.1));
    hypernetwork_.emplace(HypernetworkShape(plan), compute(), /*by_row=*/true);
  }

 private:
  // Alone, Q_i(o, u) -> r_i + gamma Q_i'(o', u'), where u' is the best next action.
  // In a team, mix(Q_1 ... Q_n; s) -> the sum of r_i + gamma mix'(Q_1' ... Q_n'; s').
  Lesson Study(const Experience& experience) const override {
    Lesson lesson;
    std::vector<Tensor> next_values;
    for (size_t p = 0; const PolicySpec& policy : plan_.policies) {
      const auto own = [&](const Tensor& all) { return SelectAgents(all, policy.agents); };
      Lesson::OfPolicy& part = lesson.policies.emplace_back(Lesson::OfPolicy{
          .inputs = (recurrent() ? experience.chain : experience.frames).Inputs(policy),
          .memories = experience.first_decisions.Memories(policy),
          .actions = experience.decisions.Actions(policy).to(at::kLong)});
      const Tensor next = NextValues(p++, part, experience);
      if (mixing_ == Mixing::kNone) {
        part.aim = {at::addcmul(own(experience.reward), own(experience.discount), next),
                    own(experience.weights) / policy.size()};
      } else {
        // Those who are absent count as 0.
        part.aim.weights = own(experience.present);
        next_values.push_back(next * own(experience.ActingNext()));
      }
    }
    if (mixing_ == Mixing::kNone) return lesson;

    if (mixer_ != nullptr) lesson.global = experience.frames.Global();
    const Tensor next = mixer_ != nullptr
                            ? Mix(next_values, mixer_->target(), experience.next_frames.Global())
                            : Mix(next_values, {}, {});
    lesson.team = {at::addcmul(experience.reward.sum(1, /*keepdim=*/true),
                               experience.discount.amax(1, /*keepdim=*/true), next),
                   experience.weights.amax(1, /*keepdim=*/true)};
    return lesson;
  }

  Objective Loss(absl::Span<const Tensor> parameters, const Lesson& lesson, bool measure) const {
    Objective objective;
    std::vector<Tensor> values;
    for (size_t p = 0; p < policies_.size(); ++p) {
      const PolicySpec& policy = plan_.policies[p];
      const Lesson::OfPolicy& part = lesson.policies[p];
      const Tensor all = recurrent() ? Unroll(p, parameters[p], part)
                                           .narrow(2, 0, plan_.config.model().chunk_length())
                                           .flatten(1)
                                     : policies_[p]->Forward(parameters[p], part.inputs);
      const Tensor taken =
          OfActions(SpaceOf(policy), all, part.actions.t()).view({-1, policy.size()});
      if (mixing_ == Mixing::kNone) {
        objective += TemporalDifference(taken, part.aim, lesson, measure);
      } else {
        values.push_back(taken * part.aim.weights);
      }
    }
    if (mixing_ == Mixing::kNone) return objective;
    return TemporalDifference(Mix(values, parameters.back(), lesson.global), lesson.team, lesson,
                              measure);
  }

  bool recurrent() const { return plan_.config.model().recurrent(); }

  // The team's value, as [row][1], from each policy's [row][agent id].
  Tensor Mix(const std::vector<Tensor>& values, const Tensor& parameters,
             const Tensor& global) const {
    if (!hypernetwork_) return Join(values, 1).sum(1, /*keepdim=*/true);
    return MixMonotonically(Join(values, 1), hypernetwork_->Forward(parameters, global));
  }

  // The target network's values of the best next actions, as [row][agent id].
  Tensor NextValues(size_t p, const Lesson::OfPolicy& part, const Experience& experience) const {
    const PolicySpec& policy = plan_.policies[p];
    const Tensor inputs = recurrent() ? Tensor() : experience.next_frames.Inputs(policy);
    const auto values_by = [&](const Tensor& parameters) {
      if (!recurrent()) return policies_[p]->Forward(parameters, inputs);
      const Tensor all = Unroll(p, parameters, part);
      return all
          .gather(2, experience.ahead.to(at::kLong).unsqueeze(2).expand(
                         {all.size(0), -1, -1, policy.size()}))
          .flatten(1);
    };
    const Tensor values = values_by(policies_[p]->target());
    const Tensor legal = experience.next_frames.ActionMasks(policy);
    return OfBestActions(SpaceOf(policy), values,
                         config().double_q() ? values_by(policies_[p]->recent()) : values,
                         legal.defined() ? legal.t() : legal)
        .view({-1, policy.size()});
  }

  // [choice][draw][step][agent id], along each chain from the state that the actor had.
  Tensor Unroll(size_t p, const Tensor& parameters, const Lesson::OfPolicy& part) const {
    const int64_t agents = plan_.policies[p].size();
    const Tensor by_step =
        part.inputs.unflatten(0, {part.memories.size(0) / agents, -1, agents}).transpose(0, 1);
    const Tensor values = policies_[p]->Forward(parameters, by_step.flatten(0, 2),
                                                {.states = part.memories, .span = by_step.size(0)});
    return values.unflatten(1, {by_step.size(0), -1, agents}).transpose(1, 2);
  }

  Mixing mixing_;
  // Of the monotonic mixer: its hypernetwork's parameters, and that network with outputs by row.
  const Tracked* mixer_ = nullptr;
  std::optional<Network> hypernetwork_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Algorithm>> MakeQLearner(const RunPlan& plan) {
  return MakeOnDevice(
      plan, [&](auto compute) { return std::make_unique<QLearner>(plan, std::move(compute)); });
}

}  // namespace troupe
