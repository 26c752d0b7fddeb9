#include "learner/ppo/ppo_policy.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "learner/minibatches.h"
#include "learner/ppo/loss.h"
#include "play/algorithms.h"
#include "play/architecture.h"

namespace troupe {

PpoPolicy::PpoPolicy(const RunPlan& plan, const PolicySpec& spec, const Extensions& extensions,
                     const Compute& compute, RandomStream random)
    : plan_(plan),
      spec_(spec),
      extensions_(extensions),
      trainee_(PolicyShape(plan, spec), /*head_gain=*/0.01, random, plan.config, compute),
      quantities_({
          kPolicyLoss,
          {"entropy", "The policy's entropy in nats, averaged over an action's parts."},
          {"approximate_kl", "KL divergence from the policy that acted, in the last epoch."},
          {"clip_fraction", "The share of probability ratios outside the clip range."},
      }) {
  for (const LossTerm* term : extensions.loss_terms)
    std::ranges::copy(term->quantities(), std::back_inserter(quantities_));
  quantities_.push_back(kPolicyGradientNorm);
}

PpoPolicy::Lesson PpoPolicy::Prepare(const Batch& batch, const DeviceBatch& tensors,
                                     RandomStream random) const {
  return {.observations = tensors.frames.Inputs(spec_),
          .action_masks = tensors.frames.ActionMasks(spec_),
          .actions = tensors.decisions.Actions(spec_).t().contiguous(),
          .log_probs = tensors.decisions.LogProbs(spec_).t().contiguous(),
          .memories = tensors.decisions.Memories(spec_),
          .closed = SelectAgents(tensors.links.closed, spec_.agents).reshape({1, -1}),
          .itinerary = trainee_.Plan(OwnTransitions(batch, spec_.agents),
                                     SuccessionOfDecisions(batch, spec_.agents), random)};
}

Tensor PpoPolicy::Standardize(const Lesson& lesson, const Tensor& advantages) const {
  if (!plan_.config.algorithm().normalize_advantages()) return advantages;
  const Moments moments = WeightedMoments(advantages.contiguous().view({1, -1}), lesson.closed);
  return (advantages - moments.mean) / (moments.variance.sqrt() + 1e-5);
}

Tensor PpoPolicy::Learn(const Lesson& lesson, const Tensor& advantages, double learning_rate,
                        double entropy_weight, double share) {
  if (lesson.itinerary.samples == 0) return advantages.new_full({std::ssize(quantities_)}, NAN);

  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  const bool clips = TraitsOf(config).clips;
  const Tensor advantage = advantages.contiguous().view({1, -1});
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
    // Unclipped, its gradient is A grad log pi, weighted for what the policy has since moved.
    const Tensor surrogate =
        (clips ? ClippedSurrogate(ratio, step.advantage, config.clip()) : ratio * step.advantage)
            .sum();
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
  trainee_.Observe({{lesson.observations, lesson.closed}}, trainee_.gradient_steps());
  return statistics;
}

Tensor PpoPolicy::Probabilities(const Lesson& lesson) const {
  const int64_t count = lesson.actions.size(1);
  Tensor logits = trainee_.Predict(count, [&](int64_t first, int64_t rows) {
    const Recall recall = {lesson.memories.defined() ? lesson.memories.narrow(0, first, rows)
                                                     : Tensor()};
    return trainee_.network().Forward(trainee_.parameters(),
                                      lesson.observations.narrow(0, first, rows), {}, recall);
  });
  if (lesson.action_masks.defined())
    logits = Masked(logits, lesson.action_masks.narrow(0, 0, count).t());
  std::vector<Tensor> parts = SplitParts(space(), logits);
  for (Tensor& part : parts) part = part.softmax(0);
  return Join(parts, 0);
}

}  // namespace troupe
