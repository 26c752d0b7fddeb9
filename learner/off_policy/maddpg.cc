#include "learner/off_policy/maddpg.h"

#include <algorithm>
#include <numbers>

#include "learner/off_policy/off_policy.h"
#include "learner/tensors/heads.h"
#include "play/architecture.h"

namespace troupe {
namespace {

// Each policy has a critic, or two, of the whole game and everyone's actions. It has an output for
// each of the policy's agents, which follows that agent's own rewards.
class Maddpg : public OffPolicy {
 public:
  Maddpg(const RunPlan& plan, std::unique_ptr<Compute> compute)
      : OffPolicy(plan, std::move(compute)), twins_(config().twin_critics() ? 2 : 1) {
    Phase of_critics{.learning_rate = config().has_critic_learning_rate()
                                          ? config().critic_learning_rate()
                                          : config().learning_rate(),
                     .loss = std::bind_front(&Maddpg::CriticLoss, this)};
    Phase of_policies{.networks = policies_,
                      .learning_rate = config().learning_rate(),
                      .interval = config().policy_delay(),
                      .loss = std::bind_front(&Maddpg::PolicyLoss, this)};
    for (const PolicySpec& policy : plan.policies) {
      for (size_t twin = 0; twin < twins_; ++twin) {
        const std::string name = twin == 0 ? policy.name : policy.name + ".twin";
        critics_.push_back(AddCritic(name, ActionCriticShape(plan, policy), /*head_gain=*/0.1));
        ExpectTemporalDifference(name, of_critics);
      }
      of_policies.means.push_back({kPolicyLoss, policy.name});
      // One half is for the targets' actions, and one for the policies' own.
      if (SpaceOf(policy).parts() > 0 || config().target_noise() > 0)
        noise_rows_ = std::max(noise_rows_, 2 * SpaceOf(policy).outputs());
    }
    of_critics.networks = critics_;
    phases_ = {of_critics, of_policies};
  }

 private:
  // Both are [output][row * agents + agent id].
  struct Action {
    Tensor taken;    // as a critic reads it
    Tensor relaxed;  // what its gradient flows through; undefined for a target's
  };

  // Q_i(s, a) -> r_i + gamma Q_i'(s', a'), where a' is what the target policies do.
  Objective CriticLoss(absl::Span<const Tensor> parameters, const Experience& experience,
                       bool measure) const {
    // At a time limit nobody is active, but those who bootstrap would have been.
    const Tensor acting =
        experience.discount.sign().clamp_min_(experience.next_frames.active().to(at::kFloat));
    std::vector<Tensor> next = {experience.next_frames.Global()};
    for (size_t p = 0; p < policies_.size(); ++p) {
      const PolicySpec& policy = plan_.policies[p];
      const Tensor outputs =
          policies_[p]->Forward(policies_[p]->target(), experience.next_frames.Inputs(policy));
      const Tensor actions = Act(policy, outputs, experience, /*for_target=*/true).taken *
                             SelectAgents(acting, policy.agents).flatten();
      next.push_back(actions.t().reshape({acting.size(0), -1}));
    }
    const Tensor next_inputs = at::cat(next, 1);
    const Tensor inputs = CriticInputs(experience);

    Objective objective;
    for (size_t first = 0; const PolicySpec& policy : plan_.policies) {
      const auto own = [&](const Tensor& all) { return SelectAgents(all, policy.agents); };
      Tensor least;
      for (size_t c = first; c < first + twins_; ++c) {
        const Tensor values = critics_[c]->Forward(critics_[c]->target(), next_inputs);
        least = least.defined() ? at::minimum(least, values) : values;
      }
      const Tensor targets =
          at::addcmul(own(experience.reward), own(experience.discount), least.t());
      for (size_t c = first; c < first + twins_; ++c) {
        objective += TemporalDifference(critics_[c]->Forward(parameters[c], inputs).t(), targets,
                                        own(experience.present), experience, measure);
      }
      first += twins_;
    }
    return objective;
  }

  // Each agent climbs its own Q_i(s, a), with only its own action in the replay's `a` replaced.
  Objective PolicyLoss(absl::Span<const Tensor> parameters, const Experience& experience,
                       bool measure) const {
    const Tensor replayed = CriticInputs(experience);
    const int64_t first_action = replayed.size(1) - JointActionStart(plan_, nullptr);
    Objective objective;
    for (size_t p = 0; p < policies_.size(); ++p) {
      const PolicySpec& policy = plan_.policies[p];
      const int64_t agents = policy.size();
      const Tensor outputs = policies_[p]->Forward(parameters[p], experience.frames.Inputs(policy));
      const Action action = Act(policy, outputs, experience, /*for_target=*/false);

      // The critic gets a copy of each row for each agent. This is that agent's action in it.
      const auto own_actions = [&](const Tensor& copies) {
        return copies
            .narrow(2, first_action + JointActionStart(plan_, &policy), agents * outputs.size(0))
            .unflatten(2, {agents, -1})
            .diagonal(0, 1, 2)
            .transpose(0, 1);
      };
      const Tensor copies =
          replayed.unsqueeze(1).expand({-1, agents, -1}).clone(at::MemoryFormat::Contiguous);
      own_actions(copies).copy_(action.taken.unflatten(1, {-1, agents}));
      const Tensor inputs = copies.flatten(0, 1).detach().requires_grad_();
      const Tracked& critic = *critics_[p * twins_];
      const Tensor values = critic.Forward(critic.parameters(), inputs);

      // The deterministic policy gradient: dQ/da, and then da/dtheta.
      const Tensor present = SelectAgents(experience.present, policy.agents);
      const Tensor weights = (present * experience.weight).div_(agents);
      const Tensor own_values = at::zeros_like(values);
      own_values.unflatten(1, {-1, agents}).diagonal(0, 0, 2).copy_(weights);
      const Tensor slopes =
          own_actions(torch::autograd::grad({values}, {inputs}, {own_values})[0].view_as(copies))
              .flatten(1);
      const Tensor penalty =
          (outputs * outputs *
           (weights.flatten() * (config().output_penalty() / static_cast<double>(outputs.size(0)))))
              .sum();
      Objective own{penalty - (action.relaxed * slopes).sum()};
      if (measure)
        own.statistics = {(penalty - (values * own_values).sum()).detach(), weights.sum()};
      objective += own;
    }
    return objective;
  }

  static Tensor CriticInputs(const Experience& experience) {
    return at::cat(
        {experience.frames.Global(), experience.decisions.JointActions(experience.frames.active())},
        1);
  }

  // A discrete part is a sample, which is relaxed by the Gumbel-softmax (Jang et al., 2017).
  Action Act(const PolicySpec& policy, const Tensor& outputs, const Experience& experience,
             bool for_target) const {
    const ActionSpace& space = SpaceOf(policy);
    const auto noise = [&](int64_t first, int64_t count) {
      const Tensor rows =
          experience.noise.narrow(0, (for_target ? 0 : noise_rows_ / 2) + first, count);
      return SelectAgents(rows.flatten(0, 1), policy.agents).reshape({count, -1});
    };
    const Tensor legal =
        (for_target ? experience.next_frames : experience.frames).ActionMasks(policy);
    const std::vector<Tensor> parts = SplitParts(space, outputs);
    std::vector<Tensor> taken;
    std::vector<Tensor> relaxed;
    for (int64_t first = 0; const int choices : space.choices) {
      const Tensor noisy = Masked(parts[taken.size()] - noise(first, choices).log().neg_().log_(),
                                  legal.defined() ? legal.narrow(1, first, choices).t() : legal);
      taken.push_back(Greatest(noisy.detach()));
      if (!for_target) relaxed.push_back((noisy / config().gumbel_temperature()).softmax(0));
      first += choices;
    }
    if (space.continuous()) {
      taken.push_back(relaxed.emplace_back(parts.back().tanh()).detach());
      if (for_target && config().target_noise() > 0) {
        const Tensor normal = (2 * noise(space.logits(), space.dimensions()))
                                  .sub_(1)
                                  .erfinv_()
                                  .mul_(std::numbers::sqrt2);
        taken.back().add_(normal.clamp_(-2.5, 2.5), config().target_noise()).clamp_(-1, 1);
      }
    }
    return {Join(taken, 0), for_target ? Tensor() : Join(relaxed, 0)};
  }

  size_t twins_;
  std::vector<Tracked*> critics_;  // [policy][twin]
};

}  // namespace

absl::StatusOr<std::unique_ptr<Algorithm>> MakeMaddpg(const RunPlan& plan) {
  return OffPolicy::Make<Maddpg>(plan);
}

}  // namespace troupe
