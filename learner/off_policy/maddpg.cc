#include "learner/off_policy/maddpg.h"

#include <algorithm>
#include <numbers>

#include "learner/off_policy/off_policy.h"
#include "learner/schedule.h"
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
    Phase of_critics{.learning_rate = CriticLearningRate(config()),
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
        noise_size_ = std::max(noise_size_, 2 * SpaceOf(policy).outputs());
    }
    of_critics.networks = critics_;
    phases_ = {of_critics, of_policies};
  }

 private:
  // Both are [output][row * agents + agent id].
  struct Action {
    Tensor taken;    // as a critic reads it
    Tensor relaxed;  // what its gradient flows through
  };

  // Q_i(s, a) -> r_i + gamma Q_i'(s', a'), where a' is what the target policies do.
  Lesson Study(const Experience& experience) const override {
    const Tensor acting = experience.ActingNext();
    std::vector<Tensor> next = {experience.next_frames.Global()};
    for (size_t p = 0; const PolicySpec& policy : plan_.policies) {
      const Tensor actions =
          TargetActions(p++, experience) * SelectAgents(acting, policy.agents).flatten();
      next.push_back(actions.t().reshape({acting.size(0), -1}));
    }
    const Tensor next_inputs = at::cat(next, 1);

    Lesson lesson = {.global =
                         at::cat({experience.frames.Global(),
                                  experience.decisions.JointActions(experience.frames.active())},
                                 1)};
    for (auto critic = critics_.begin(); const PolicySpec& policy : plan_.policies) {
      const auto own = [&](const Tensor& all) { return SelectAgents(all, policy.agents); };
      Tensor least;
      for (size_t twin = 0; twin < twins_; ++twin, ++critic) {
        const Tensor values = (*critic)->Forward((*critic)->target(), next_inputs);
        least = least.defined() ? at::minimum(least, values) : values;
      }
      lesson.policies.push_back(
          {.inputs = experience.frames.Inputs(policy),
           .perturbation =
               Gumbel(policy, experience.frames, experience.noise.slice(2, noise_size_ / 2)),
           .aim = {at::addcmul(own(experience.reward), own(experience.discount), least.t()),
                   own(experience.weights) / policy.size()}});
    }
    return lesson;
  }

  Objective CriticLoss(absl::Span<const Tensor> parameters, const Lesson& lesson,
                       bool measure) const {
    Objective objective;
    for (size_t c = 0; c < critics_.size(); ++c)
      objective += TemporalDifference(critics_[c]->Forward(parameters[c], lesson.global).t(),
                                      lesson.policies[c / twins_].aim, lesson, measure);
    return objective;
  }

  // Each agent climbs its own Q_i(s, a), with only its own action in the replay's `a` replaced.
  // That is the deterministic policy gradient: dQ/da, and then da/dtheta.
  Objective PolicyLoss(absl::Span<const Tensor> parameters, const Lesson& lesson,
                       bool measure) const {
    Objective objective;
    for (size_t p = 0; p < policies_.size(); ++p) {
      const Lesson::OfPolicy& part = lesson.policies[p];
      const Tensor outputs = policies_[p]->Forward(parameters[p], part.inputs);
      const Action action = Act(SpaceOf(plan_.policies[p]), outputs, part.perturbation);
      Tensor value;
      const Tensor slopes = Slopes(p, lesson, action.taken, measure ? &value : nullptr);
      const Tensor penalty =
          (outputs *
           (outputs * (part.aim.weights.flatten() *
                       (config().output_penalty() / static_cast<double>(outputs.size(0))))))
              .sum();
      Objective own{penalty - (action.relaxed * slopes).sum()};
      if (measure) own.statistics = {penalty - value, part.aim.weights.sum()};
      objective += own;
    }
    return objective;
  }

  // Each agent's weighted dQ_i/da_i at `actions`, and shaped as they are. `value` gets the weighted
  // sum of Q_i.
  Tensor Slopes(size_t p, const Lesson& lesson, const Tensor& actions, Tensor* value) const {
    const int64_t agents = plan_.policies[p].size();
    const int64_t first = lesson.global.size(1) - JointActionStart(plan_, nullptr) +
                          JointActionStart(plan_, &plan_.policies[p]);
    // The critic gets a copy of each row for each agent. These are that agent's action in it.
    const auto own_actions = [&](const Tensor& copies) {
      const int64_t width = copies.size(1);
      return copies.as_strided({actions.size(0), lesson.draws(), agents},
                               {1, agents * width, width + actions.size(0)}, first);
    };
    const Tensor copies = lesson.global.unsqueeze(1)
                              .expand({-1, agents, -1})
                              .clone(at::MemoryFormat::Contiguous)
                              .flatten(0, 1)
                              .detach();
    own_actions(copies).copy_(actions.unflatten(1, {-1, agents}));
    const Tracked& critic = *critics_[p * twins_];
    const Tensor values = critic.Forward(critic.parameters(), copies.requires_grad_());

    const Tensor weights = at::zeros_like(values);
    weights.unflatten(1, {-1, agents}).diagonal(0, 0, 2).copy_(lesson.policies[p].aim.weights);
    if (value != nullptr) *value = (values.detach() * weights).sum();
    return own_actions(torch::autograd::grad({values}, {copies}, {weights})[0].contiguous())
        .flatten(1);
  }

  // [output][row * agents + agent id]
  Tensor TargetActions(size_t p, const Experience& experience) const {
    const PolicySpec& policy = plan_.policies[p];
    const ActionSpace& space = SpaceOf(policy);
    const Tensor outputs =
        policies_[p]->Forward(policies_[p]->target(), experience.next_frames.Inputs(policy));
    Tensor actions = Act(space, outputs, Gumbel(policy, experience.next_frames, experience.noise),
                         /*relax=*/false)
                         .taken;
    if (space.continuous() && config().target_noise() > 0) {
      const Tensor uniform = SelectAgents(experience.noise, policy.agents)
                                 .narrow(2, space.logits(), space.dimensions())
                                 .flatten(0, 1);
      const Tensor normal =
          (2 * uniform.t().contiguous()).sub_(1).erfinv_().mul_(std::numbers::sqrt2);
      actions.slice(0, space.logits())
          .add_(normal.clamp_(-2.5, 2.5), config().target_noise())
          .clamp_(-1, 1);
    }
    return actions;
  }

  // Lesson::OfPolicy::perturbation, from uniform `noise`. Undefined without discrete parts.
  Tensor Gumbel(const PolicySpec& policy, const FrameTensors& frames, const Tensor& noise) const {
    if (SpaceOf(policy).parts() == 0) return {};
    const Tensor uniform =
        SelectAgents(noise, policy.agents).narrow(2, 0, SpaceOf(policy).logits()).flatten(0, 1);
    const Tensor gumbel = uniform.contiguous().log().neg_().log_().neg_();
    const Tensor legal = frames.ActionMasks(policy);
    // Small enough to leave one greatest choice even if none is legal, as in some final frames.
    constexpr double kHandicap = 1e4;
    return legal.defined() ? gumbel.sub_(legal.eq(0).to(at::kFloat), kHandicap) : gumbel;
  }

  // A discrete part is a sample, which is relaxed by the Gumbel-softmax (Jang et al., 2017).
  Action Act(const ActionSpace& space, const Tensor& outputs, const Tensor& perturbation,
             bool relax = true) const {
    const std::vector<Tensor> parts = SplitParts(space, outputs);
    std::vector<Tensor> taken;
    std::vector<Tensor> relaxed;
    for (int64_t first = 0; const int choices : space.choices) {
      const Tensor noisy = parts[taken.size()] + perturbation.narrow(1, first, choices).t();
      taken.push_back(Greatest(noisy.detach()));
      if (relax) relaxed.push_back((noisy / config().gumbel_temperature()).softmax(0));
      first += choices;
    }
    if (space.continuous()) taken.push_back(relaxed.emplace_back(parts.back().tanh()).detach());
    return {Join(taken, 0), relax ? Join(relaxed, 0) : Tensor()};
  }

  size_t twins_;
  std::vector<Tracked*> critics_;  // [policy][twin]
};

}  // namespace

absl::StatusOr<std::unique_ptr<Algorithm>> MakeMaddpg(const RunPlan& plan) {
  return MakeOnDevice(
      plan, [&](auto compute) { return std::make_unique<Maddpg>(plan, std::move(compute)); });
}

}  // namespace troupe
