#include "learner/ppo/critic.h"

#include <cmath>
#include <vector>

#include "learner/minibatches.h"
#include "learner/ppo/advantage.h"
#include "learner/ppo/loss.h"

namespace troupe {

Critic::Critic(const RunPlan& plan, const PolicySpec* policy, const Compute& compute,
               RandomStream random)
    : plan_(plan),
      policy_(policy),
      compute_(compute),
      network_(MakeShape(plan.config.model(), InputSize(),
                         policy != nullptr ? 1 : plan.env.agent_count()),
               compute),
      optimizer_(
          InitialParameters(network_.shape(), /*head_gain=*/1, 0, random).to(compute.device()),
          plan.config.algorithm().adam_epsilon(), plan.config.algorithm().max_gradient_norm()),
      normalizer_(network_.shape().outputs(), compute.device()) {}

bool Critic::ReadsState() const {
  return plan_.env.state_size > 0 &&
         plan_.config.algorithm().critic_input() == v1::CRITIC_INPUT_STATE;
}

int Critic::InputSize() const {
  if (policy_ != nullptr) return plan_.PolicyInputs(*policy_);
  if (ReadsState()) return plan_.env.state_size;
  int64_t size = 0;
  for (const AgentGroup& group : plan_.env.groups) size += group.size() * group.observation.size();
  return static_cast<int>(size);
}

Critic::Lesson Critic::Prepare(const Batch& batch, const DeviceBatch& tensors,
                               RandomStream random) const {
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  LinkTensors links = tensors.links();
  Tensor inputs;
  std::vector<int32_t> samples;
  if (policy_ == nullptr) {
    inputs = ReadsState() ? tensors.state() : tensors.AllObservations();
    samples = RowsWithTransitions(batch.links);
  } else {
    inputs = tensors.Observations(*policy_, plan_.config.model().agent_id());
    samples = ClosedTransitions(batch.links, policy_->agents);
    for (Tensor* part :
         {&links.closed, &links.bootstraps, &links.continues, &links.reward, &links.next_frame}) {
      *part = SelectAgents(*part, policy_->agents).contiguous();
    }
  }
  return {inputs, links, tensors.slots(),
          Itinerary(samples, config.epochs(), config.minibatches(), random, compute_)};
}

Critic::Appraisal Critic::Appraise(const Lesson& lesson) const {
  const int64_t count = lesson.inputs.size(0);
  const Tensor predictions = at::empty({network_.shape().outputs(), count}, compute_.device());
  const int shards = compute_.Shards(count, /*share=*/1);
  compute_.ParallelFor(shards, [&](int shard) {
    compute_.ForEachChunk(count, shard, shards, [&](int64_t first, int64_t rows) {
      predictions.narrow(1, first, rows)
          .copy_(network_.Forward(optimizer_.parameters(), lesson.inputs.narrow(0, first, rows)));
    });
  });
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  const Tensor values = ByAgent(normalizer_.Denormalize(predictions));
  const Tensor advantages =
      EstimateAdvantages(lesson.links, values, lesson.slots, config.gamma(), config.gae_lambda());
  return {.advantages = advantages, .predictions = predictions};
}

Tensor Critic::Learn(const Lesson& lesson, const Appraisal& appraisal, double learning_rate,
                     double share) {
  if (lesson.itinerary.samples == 0) return at::full({kQuantities.size()}, NAN, compute_.device());
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  const Tensor closed = ByOutput(lesson.links.closed);
  const Tensor errors = ByOutput(appraisal.advantages);
  const Tensor old_values = appraisal.predictions.narrow(1, 0, closed.size(1)).contiguous();
  const Tensor returns = normalizer_.Denormalize(old_values).add_(errors);
  if (config.normalize_values()) {
    normalizer_.Update(returns, closed, int64_t{config.epochs()} * config.minibatches());
  }
  const Tensor targets = normalizer_.Normalize(returns);
  // With this weight, the mean over samples is the mean over the transitions in them.
  const Tensor weights = closed * (lesson.itinerary.samples / closed.sum());

  const auto loss = [&](const Tensor& parameters, const Tensor& samples, bool /*measure*/) {
    const Tensor values = network_.Forward(parameters, lesson.inputs, samples);
    const Tensor losses = ValueLoss(values, SelectSamples(old_values, samples),
                                    SelectSamples(targets, samples), config);
    const Tensor total = (losses * SelectSamples(weights, samples)).sum();
    return Objective{.loss = total, .statistics = {total}};
  };
  const Tensor statistics =
      Descend(lesson.itinerary, loss, learning_rate, optimizer_, compute_, share);
  const Tensor unexplained = WeightedMoments(errors, closed).variance.sum() /
                             WeightedMoments(returns, closed).variance.sum().clamp_min(1e-12);
  return at::cat({statistics, (1 - unexplained).view({1})});
}

void Critic::Register(State& state) const {
  optimizer_.Register("critic/" + name(), state);
  normalizer_.Register("critic/" + name(), state);
}

Tensor Critic::ByOutput(const Tensor& by_agent) const {
  return policy_ != nullptr ? by_agent.reshape({1, -1}) : by_agent.t().contiguous();
}

Tensor Critic::ByAgent(const Tensor& by_output) const {
  return policy_ != nullptr ? by_output.view({-1, policy_->size()}) : by_output.t().contiguous();
}

}  // namespace troupe
