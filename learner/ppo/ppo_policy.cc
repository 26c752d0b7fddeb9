#include "learner/ppo/ppo_policy.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "learner/minibatches.h"

#include "learner/ppo/loss.h"
#include "play/architecture.h"

namespace troupe {

namespace {

Trainee NewTrainee(const RunPlan& plan, const PolicySpec& spec, const Compute& compute,
                   RandomStream random) {
  const NetworkShape shape = PolicyShape(plan, spec);
  return {
      shape,
      InitialParameters(shape, /*head_gain=*/0.01, plan.config.model().initial_log_std(), random),
      plan.config, compute};
}

}  // namespace

PpoPolicy::PpoPolicy(const RunPlan& plan, const PolicySpec& spec, const Extensions& extensions,
                     const Compute& compute, RandomStream random)
    : plan_(plan),
      spec_(spec),
      extensions_(extensions),
      trainee_(NewTrainee(plan, spec, compute, random)),
      quantities_({
          {"policy_loss", "The negated clipped objective per sample in the last epoch."},
          {"entropy", "The policy's entropy in nats, averaged over an action's parts."},
          {"approximate_kl", "KL divergence from the policy that acted, in the last epoch."},
          {"clip_fraction", "The share of probability ratios outside the clip range."},
      }) {
  for (const LossTerm* term : extensions.loss_terms)
    std::ranges::copy(term->quantities(), std::back_inserter(quantities_));
  quantities_.push_back({"policy_gradient_norm", "Norm of the policy's gradient before clipping."});
}

PpoPolicy::Lesson PpoPolicy::Prepare(const Batch& batch, const DeviceBatch& tensors,
                                     RandomStream random) const {
  return {.observations = tensors.Observations(spec_, plan_.config.model().agent_id()),
          .action_masks = tensors.ActionMasks(spec_),
          .actions = tensors.Actions(spec_).t().contiguous(),
          .log_probs = tensors.LogProbs(spec_).t().contiguous(),
          .memories = tensors.Memories(spec_),
          .closed = SelectAgents(tensors.links().closed, spec_.agents).reshape({1, -1}),
          .itinerary = trainee_.Plan(ClosedTransitions(batch.links, spec_.agents),
                                     SuccessionOfDecisions(batch, spec_.agents), random)};
}

Tensor PpoPolicy::Learn(const Lesson& lesson, const Tensor& advantages, double learning_rate,
                        double entropy_weight, double share) {
  if (lesson.itinerary.samples == 0) return advantages.new_full({std::ssize(quantities_)}, NAN);

  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  Tensor advantage = advantages.contiguous().view({1, -1});
  if (config.normalize_advantages()) {
    const Moments moments = WeightedMoments(advantage, lesson.closed);
    advantage = (advantage - moments.mean) / (moments.variance.sqrt() + 1e-5);
  }

  const Network& network = trainee_.network();
  const Recall recall = {lesson.memories, lesson.itinerary.follows, lesson.itinerary.span};

  const auto loss = [&](const Tensor& parameters, const Tensor& samples, bool measure) {
    const Tensor outputs = network.Forward(parameters, lesson.observations, samples, recall);
    const Likelihood now = ActionLikelihood(
        space(), outputs, space().continuous() ? network.LogStd(parameters) : Tensor(),
        lesson.action_masks.defined() ? lesson.action_masks.index_select(0, samples).t() : Tensor(),
        SelectSamples(lesson.actions, samples));
    const PolicyStep step = {.space = space(),
                             .outputs = outputs,
                             .likelihood = now,
                             .log_ratio = now.log_prob - SelectSamples(lesson.log_probs, samples),
                             .advantage = SelectSamples(advantage, samples)};
    const Tensor ratio = step.log_ratio.exp();
    const Tensor surrogate = ClippedSurrogate(ratio, step.advantage, config.clip()).sum();
    Objective objective{.loss = -at::add(surrogate, now.entropy, entropy_weight)};
    if (measure) {
      const at::NoGradGuard constant;
      const Tensor excess = ratio - 1;
      objective.statistics = {-surrogate, now.entropy, (excess - step.log_ratio).sum(),
                              excess.abs().gt_(config.clip()).sum() / ratio.size(0)};
    }
    for (const LossTerm* term : extensions_.loss_terms) objective += term->Evaluate(step);
    return objective;
  };
  Tensor statistics = trainee_.Learn(lesson.itinerary, loss, learning_rate, share);
  // Only now, so that the ratios start from the inputs that the actors had.
  trainee_.Observe(lesson.observations, lesson.closed);
  return statistics;
}

PolicyWeights PpoPolicy::Weights() const {
  PolicyWeights weights{.name = name(),
                        .agent_id = plan_.config.model().agent_id(),
                        .shape = trainee_.network().shape(),
                        .parameters = ToVector(trainee_.parameters())};
  for (const int agent : spec_.agents) weights.agents.push_back(plan_.env.agent_name(agent));
  return weights;
}

}  // namespace troupe
