#include "learner/off_policy/q_learner.h"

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
  QLearner(const RunPlan& plan, std::unique_ptr<Compute> compute)
      : OffPolicy(plan, std::move(compute)), mixing_(TraitsOf(config()).mixing) {
    Phase& phase = phases_.emplace_back(
        Phase{.networks = policies_, .learning_rate = config().learning_rate()});
    if (mixing_ == Mixing::kNone) {
      phase.loss = std::bind_front(&QLearner::IndependentLoss, this);
      for (const PolicySpec& policy : plan.policies) ExpectTemporalDifference(policy.name, phase);
      return;
    }
    phase.loss = std::bind_front(&QLearner::TeamLoss, this);
    ExpectTemporalDifference("team", phase);
    if (mixing_ == Mixing::kSum) return;
    hypernetwork_ =
        phase.networks.emplace_back(AddCritic("mixer", HypernetworkShape(plan), /*head_gain=*/1));
  }

 private:
  // Of one policy's agents, as [row][agent id].
  struct Values {
    Tensor taken;  // Q(o, u)
    Tensor next;   // the target network's Q(o', u'), of the best u'
  };

  // Q_i(o, u) -> r_i + gamma Q_i(o', u')
  Objective IndependentLoss(absl::Span<const Tensor> parameters, const Experience& experience,
                            bool measure) const {
    Objective objective;
    for (size_t p = 0; p < policies_.size(); ++p) {
      const auto own = [&](const Tensor& all) {
        return SelectAgents(all, plan_.policies[p].agents);
      };
      const auto [taken, next] = Evaluate(p, parameters[p], experience);
      const Tensor targets = at::addcmul(own(experience.reward), own(experience.discount), next);
      objective += TemporalDifference(taken, targets, own(experience.present), experience, measure);
    }
    return objective;
  }

  // mix(Q_1 ... Q_n; s) -> sum of r_i + gamma mix(Q_1' ... Q_n'; s'). Those who are absent count as
  // 0.
  Objective TeamLoss(absl::Span<const Tensor> parameters, const Experience& experience,
                     bool measure) const {
    std::vector<Tensor> taken;
    std::vector<Tensor> next;
    for (size_t p = 0; p < policies_.size(); ++p) {
      const auto own = [&](const Tensor& all) {
        return SelectAgents(all, plan_.policies[p].agents);
      };
      const Values values = Evaluate(p, parameters[p], experience);
      taken.push_back(values.taken * own(experience.present));
      next.push_back(values.next * own(experience.discount).sign());
    }
    const bool sum = hypernetwork_ == nullptr;
    const auto mix = [&](const std::vector<Tensor>& values, const Tensor& weights,
                         const FrameTensors& frames) {
      return sum ? Join(values, 1).sum(1, /*keepdim=*/true)
                 : MixMonotonically(Join(values, 1),
                                    hypernetwork_->Forward(weights, frames.Global()));
    };
    const Tensor targets = at::addcmul(
        experience.reward.sum(1, /*keepdim=*/true), experience.discount.amax(1, /*keepdim=*/true),
        mix(next, sum ? Tensor() : hypernetwork_->target(), experience.next_frames));
    return TemporalDifference(mix(taken, parameters.back(), experience.frames), targets,
                              experience.present.amax(1, /*keepdim=*/true), experience, measure);
  }

  Values Evaluate(size_t p, const Tensor& parameters, const Experience& experience) const {
    const PolicySpec& policy = plan_.policies[p];
    const Tracked& network = *policies_[p];
    // Each is [choice][row * agents + agent id].
    Tensor now;
    Tensor next;
    Tensor next_by_target;
    if (network.trainee().recurrent()) {
      // Both networks start from the state that the actor had.
      const Recall recall = {.states = experience.first_decisions.Memories(policy),
                             .span = experience.reach};
      const Tensor inputs = experience.chain.Inputs(policy);
      const Tensor all = network.Forward(parameters, inputs, recall);
      const auto ahead = [&](const Tensor& values) {
        const Tensor steps = experience.ahead.to(at::kLong).unsqueeze(2).expand(
            {values.size(0), -1, -1, policy.size()});
        return values.unflatten(1, {experience.reach, -1, policy.size()})
            .gather(1, steps)
            .flatten(1);
      };
      now = all.narrow(1, 0, all.size(1) / experience.reach * experience.span);
      next = ahead(all.detach());
      next_by_target = ahead(network.Forward(network.target(), inputs, recall));
    } else {
      now = network.Forward(parameters, experience.frames.Inputs(policy));
      const Tensor inputs = experience.next_frames.Inputs(policy);
      if (config().double_q()) next = network.Forward(network.parameters(), inputs);
      next_by_target = network.Forward(network.target(), inputs);
    }

    const Tensor legal = experience.next_frames.ActionMasks(policy);
    return {
        OfActions(SpaceOf(policy), now, experience.decisions.Actions(policy).t())
            .view({-1, policy.size()}),
        OfBestActions(SpaceOf(policy), next_by_target, config().double_q() ? next : next_by_target,
                      legal.defined() ? legal.t() : legal)
            .view({-1, policy.size()})};
  }

  Mixing mixing_;
  const Tracked* hypernetwork_ = nullptr;  // of the monotonic mixer
};

}  // namespace

absl::StatusOr<std::unique_ptr<Algorithm>> MakeQLearner(const RunPlan& plan) {
  return OffPolicy::Make<QLearner>(plan);
}

}  // namespace troupe
