#include "learner/ppo/ppo_policy.h"

#include <cmath>

#include "learner/minibatches.h"
#include "learner/ppo/advantage.h"
#include "learner/ppo/loss.h"

namespace troupe {

PpoPolicy::PpoPolicy(const RunPlan& plan, const PolicySpec& spec, const Compute& compute,
                     RandomStream random)
    : plan_(plan),
      spec_(spec),
      compute_(compute),
      network_(Shape(), compute),
      optimizer_(InitialParameters(network_.shape(), /*head_gain=*/0.01,
                                   plan.config.model().initial_log_std(), random)
                     .to(compute.device()),
                 plan.config.algorithm().adam_epsilon(),
                 plan.config.algorithm().max_gradient_norm()) {}

NetworkShape PpoPolicy::Shape() const {
  NetworkShape shape =
      MakeShape(plan_.config.model(), plan_.PolicyInputs(spec_), space().outputs());
  if (space().continuous()) shape.log_stds = space().outputs();
  return shape;
}

PpoPolicy::Lesson PpoPolicy::Prepare(const Batch& batch, const DeviceBatch& tensors,
                                     RandomStream random) const {
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  return {.observations = tensors.Observations(spec_, plan_.config.model().agent_id()),
          .action_masks = tensors.ActionMasks(spec_),
          .actions = tensors.Actions(spec_).t().contiguous(),
          .log_probs = tensors.LogProbs(spec_).t().contiguous(),
          .closed = SelectAgents(tensors.links().closed, spec_.agents).reshape({1, -1}),
          .itinerary = Itinerary(ClosedTransitions(batch.links, spec_.agents), config.epochs(),
                                 config.minibatches(), random, compute_)};
}

Tensor PpoPolicy::Learn(const Lesson& lesson, const Tensor& advantages, double learning_rate,
                        double entropy_weight, double share) {
  if (lesson.itinerary.samples == 0) return at::full({kQuantities.size()}, NAN, compute_.device());
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  Tensor advantage = advantages.contiguous().view({1, -1});
  if (config.normalize_advantages()) {
    const Moments moments = WeightedMoments(advantage, lesson.closed);
    advantage = (advantage - moments.mean) / (moments.variance.sqrt() + 1e-5);
  }

  const auto loss = [&](const Tensor& parameters, const Tensor& samples, bool measure) {
    const Likelihood now = Evaluate(parameters, lesson, samples);
    const Tensor log_ratio = now.log_prob - SelectSamples(lesson.log_probs, samples);
    const Tensor ratio = log_ratio.exp();
    const Tensor surrogate =
        ClippedSurrogate(ratio, SelectSamples(advantage, samples), config.clip()).sum();
    Objective objective{.loss = -at::add(surrogate, now.entropy, entropy_weight)};
    if (measure) {
      const at::NoGradGuard constant;
      const Tensor excess = ratio - 1;
      objective.statistics = {-surrogate, now.entropy, (excess - log_ratio).sum(),
                              excess.abs().gt_(config.clip()).sum() / ratio.size(0)};
    }
    return objective;
  };
  return Descend(lesson.itinerary, loss, learning_rate, optimizer_, compute_, share);
}

Likelihood PpoPolicy::Evaluate(const Tensor& parameters, const Lesson& lesson,
                               const Tensor& samples) const {
  const Tensor outputs = network_.Forward(parameters, lesson.observations, samples);
  const Tensor actions = SelectSamples(lesson.actions, samples);
  if (space().continuous()) return Gaussian(outputs, network_.LogStd(parameters), actions);
  const Tensor legal =
      lesson.action_masks.defined() ? lesson.action_masks.index_select(0, samples).t() : Tensor();
  return Categorical(space().choices, outputs, legal, actions.to(at::kLong));
}

PolicyWeights PpoPolicy::Weights() const {
  PolicyWeights weights{.name = name(),
                        .agent_id = plan_.config.model().agent_id(),
                        .shape = network_.shape(),
                        .parameters = ToVector(optimizer_.parameters())};
  for (const int agent : spec_.agents) weights.agents.push_back(plan_.env.agent_name(agent));
  return weights;
}

}  // namespace troupe
