#include "learner/ppo/counterfactual.h"

#include <cmath>

#include "learner/minibatches.h"
#include "learner/tensors/heads.h"
#include "learner/tensors/value_error.h"
#include "play/architecture.h"

namespace troupe {

CounterfactualCritic::CounterfactualCritic(const RunPlan& plan, const PolicySpec& policy,
                                           const Compute& compute, RandomStream random)
    : plan_(plan),
      policy_(policy),
      compute_(compute),
      trainee_(CounterfactualShape(plan, policy), /*head_gain=*/0.01, random, plan.config, compute),
      normalizer_(1, compute.device(), /*least_variance=*/1e-8),
      others_(at::ones({policy.size(), JointActionStart(plan, nullptr)}, compute.device())) {
  others_.narrow(1, JointActionStart(plan, &policy), int64_t{policy.size()} * space().outputs())
      .unflatten(1, {policy.size(), -1})
      .diagonal()
      .zero_();
}

std::vector<Quantity> CounterfactualCritic::quantities() {
  return {{"counterfactual_loss", "The counterfactual critic's loss per sample in the last epoch."},
          {"counterfactual_gradient_norm", "Norm of that critic's gradient before clipping."}};
}

CounterfactualCritic::Lesson CounterfactualCritic::Prepare(const Batch& batch,
                                                           const DeviceBatch& tensors,
                                                           RandomStream random) const {
  return {.observations = tensors.frames.Observations(policy_, /*agent_id=*/false),
          .global = tensors.frames.Global(/*grids_first=*/false),
          .joint = tensors.decisions.JointActions(
              tensors.frames.active().narrow(0, 0, batch.links.rows())),
          .actions = tensors.decisions.Actions(policy_).t().contiguous(),
          .closed = SelectAgents(tensors.links.closed, policy_.agents).reshape({1, -1}),
          .itinerary = trainee_.Plan(ClosedTransitions(batch.links, policy_.agents), {}, random)};
}

Tensor CounterfactualCritic::Learn(const Lesson& lesson, const Tensor& estimates,
                                   double learning_rate, double share) {
  if (lesson.itinerary.samples == 0) return estimates.new_full({std::ssize(quantities())}, NAN);
  const Tensor any_closed = lesson.closed.view({1, -1, policy_.size()}).amax(2);
  trainee_.Observe({{lesson.observations, lesson.closed}, {lesson.global, any_closed}},
                   trainee_.gradient_steps());
  Tensor targets = estimates.reshape({1, -1});
  const Moments moments = WeightedMoments(targets, lesson.closed);
  if (plan_.config.algorithm().normalize_values())
    normalizer_.Update(moments, lesson.closed, trainee_.gradient_steps());
  // What the whole batch shares is V's error, and no action's doing.
  targets = (targets - moments.mean).div_(normalizer_.Deviation());

  const auto loss = [&](const Tensor& parameters, const Tensor& samples, bool /*measure*/) {
    const Tensor values = OfActions(space(), Values(parameters, lesson, samples),
                                    SelectSamples(lesson.actions, samples));
    const Tensor total =
        ValueError(values, SelectSamples(targets, samples), plan_.config.algorithm()).sum();
    return Objective{total, {total}};
  };
  return trainee_.Learn(lesson.itinerary, loss, learning_rate, share);
}

Tensor CounterfactualCritic::Advantages(const Lesson& lesson, const Tensor& estimates,
                                        const Tensor& probabilities) const {
  const Tensor values = trainee_.Predict(lesson.actions.size(1), [&](int64_t first, int64_t count) {
    const Tensor samples =
        at::arange(first, first + count, at::device(compute_.device()).dtype(at::kInt));
    return Values(trainee_.parameters(), lesson, samples);
  });
  const Tensor baseline = (values * probabilities).sum(0, /*keepdim=*/true);
  return estimates - (baseline * normalizer_.Deviation() * lesson.closed).view_as(estimates);
}

void CounterfactualCritic::Register(State& state) const {
  trainee_.Register("counterfactual/" + name(), state);
  normalizer_.Register("counterfactual/" + name(), state);
}

Tensor CounterfactualCritic::Values(const Tensor& parameters, const Lesson& lesson,
                                    const Tensor& samples) const {
  const Tensor rows = samples.div(policy_.size(), "trunc");
  const Tensor ids = samples.remainder(policy_.size());
  const Tensor inputs =
      at::cat({lesson.observations.index_select(0, samples), lesson.global.index_select(0, rows),
               lesson.joint.index_select(0, rows).mul_(others_.index_select(0, ids)),
               at::eye(policy_.size(), others_.options()).index_select(0, ids)},
              1);
  const std::vector<Tensor> outputs =
      trainee_.network().Forward(parameters, inputs).split(space().logits());
  return outputs[0] + outputs[1] / space().parts();
}

}  // namespace troupe
