#include "learner/ppo/critic.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "learner/minibatches.h"
#include "learner/ppo/advantage.h"
#include "learner/ppo/loss.h"
#include "play/architecture.h"

namespace troupe {

namespace {

Trainee NewTrainee(const RunPlan& plan, const PolicySpec* policy, const CriticModel* model,
                   const Compute& compute, RandomStream random) {
  if (model == nullptr)
    return {CriticShape(plan, policy), /*head_gain=*/1, random, plan.config, compute};
  const NetworkInput input = CriticInput(plan, policy);
  NetworkShape front{.inputs = static_cast<int>(input.size)};
  if (plan.config.model().normalize_observations() || input.flat_pixels || input.grid.pixels)
    front.layers.emplace_back(Standardization{.count = front.inputs});
  return {front,
          at::cat({InitialParameters(front, 1, 0, random),
                   model->InitialParameters(front.inputs, random)}),
          plan.config, compute};
}

}  // namespace

Critic::Critic(const RunPlan& plan, const PolicySpec* policy, const CriticModel* model,
               const Compute& compute, RandomStream random)
    : plan_(plan),
      policy_(policy),
      model_(model),
      compute_(compute),
      trainee_(NewTrainee(plan, policy, model, compute, random)),
      normalizer_(outputs(), compute.device(), /*least_variance=*/0.01),
      quantities_({kValueLoss}) {
  if (model != nullptr) std::ranges::copy(model->quantities(), std::back_inserter(quantities_));
  quantities_.push_back(kCriticGradientNorm);
  quantities_.push_back(
      {"explained_variance", "The share of the targets' variance that the critic had predicted."});
}

Critic::Lesson Critic::Prepare(const Batch& batch, const DeviceBatch& tensors,
                               RandomStream random) const {
  LinkTensors links = tensors.links;
  if (policy_ != nullptr) {
    for (Tensor* part :
         {&links.closed, &links.bootstraps, &links.continues, &links.reward, &links.next_frame}) {
      *part = SelectAgents(*part, policy_->agents).contiguous();
    }
  }
  Lesson lesson = {
      Inputs(tensors), links, tensors.slots,
      policy_ == nullptr
          ? trainee_.Plan(RowsWithTransitions(batch.links), SuccessionOfSteps(batch), random)
          : trainee_.Plan(ClosedTransitions(batch.links, policy_->agents),
                          SuccessionOfDecisions(batch, policy_->agents), random)};
  if (trainee_.recurrent()) lesson.timeline.emplace(batch, tensors, policy_);
  return lesson;
}

Critic::Appraisal Critic::Appraise(const Lesson& lesson) {
  if (trainee_.standardizes())
    trainee_.Observe({{lesson.inputs, ByOutput(lesson.links.closed).amax(0, /*keepdim=*/true)}},
                     trainee_.gradient_steps());
  const Tensor predictions = Predict(lesson);
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  const Tensor values = ByAgent(normalizer_.Denormalize(predictions));
  const Tensor advantages =
      EstimateAdvantages(lesson.links, values, lesson.slots, config.gamma(), config.gae_lambda());
  return {.advantages = advantages, .predictions = predictions};
}

Tensor Critic::Learn(const Lesson& lesson, const Appraisal& appraisal, double learning_rate,
                     double share) {
  if (lesson.itinerary.samples == 0)
    return at::full({std::ssize(quantities_)}, NAN, compute_.device());
  const v1::AlgorithmConfig& config = plan_.config.algorithm();
  const Tensor closed = ByOutput(lesson.links.closed);
  const Tensor errors = ByOutput(appraisal.advantages);
  const Tensor old_values = appraisal.predictions.narrow(1, 0, closed.size(1)).contiguous();
  const Tensor returns = normalizer_.Denormalize(old_values).add_(errors);
  if (config.normalize_values()) {
    normalizer_.Update(WeightedMoments(returns, closed), closed, trainee_.gradient_steps());
  }
  const Tensor targets = normalizer_.Normalize(returns);
  // With this weight, the mean over samples is the mean over the transitions in them.
  const Tensor weights = closed * (lesson.itinerary.samples / closed.sum());

  const Recall recall = {memories_.defined() ? memories_.flatten(0, 1) : Tensor(),
                         lesson.itinerary.follows, lesson.itinerary.span};

  const auto loss = [&](const Tensor& parameters, const Tensor& samples, bool /*measure*/) {
    Valuation valued = Value(parameters, lesson.inputs, samples, recall);
    const Tensor losses = ValueLoss(valued.values, SelectSamples(old_values, samples),
                                    SelectSamples(targets, samples), config);
    const Tensor total = (losses * SelectSamples(weights, samples)).sum();
    valued.statistics.insert(valued.statistics.begin(), total);
    return Objective{.loss = total, .statistics = std::move(valued.statistics)};
  };
  const Tensor statistics = trainee_.Learn(lesson.itinerary, loss, learning_rate, share);
  const Tensor unexplained = WeightedMoments(errors, closed).variance.sum() /
                             WeightedMoments(returns, closed).variance.sum().clamp_min(1e-12);
  return at::cat({statistics, (1 - unexplained).view({1})});
}

void Critic::Register(State& state) const {
  trainee_.Register("critic/" + name(), state);
  normalizer_.Register("critic/" + name(), state);
}

Tensor Critic::Inputs(const DeviceBatch& tensors) const {
  const CriticView view = ViewOfCritics(plan_);
  if (policy_ == nullptr) return tensors.frames.Global(/*grids_first=*/model_ == nullptr);
  if (!view.state && !view.all_observations) return tensors.frames.Inputs(*policy_);
  return tensors.frames.Observations(*policy_, /*agent_id=*/true,
                                     tensors.frames.Global(/*grids_first=*/false));
}

Valuation Critic::Value(const Tensor& parameters, const Tensor& inputs, const Tensor& samples,
                        const Recall& recall) const {
  const Network& network = trainee_.network();
  const Tensor result = network.Forward(parameters, inputs, samples, recall);
  if (model_ == nullptr) return {result};
  return model_->Forward(parameters.slice(0, network.shape().parameter_count()), result.t());
}

Tensor Critic::Predict(const Tensor& inputs, const Tensor& states) const {
  return trainee_.Predict(inputs.size(0), [&](int64_t first, int64_t rows) {
    Tensor after;
    const Recall recall = {.states = states.defined() ? states.narrow(0, first, rows) : states,
                           .after = &after};
    Tensor values = Value(trainee_.parameters(), inputs.narrow(0, first, rows), {}, recall).values;
    if (after.defined()) recall.states.copy_(after);
    return values;
  });
}

Tensor Critic::Predict(const Lesson& lesson) {
  if (!lesson.timeline) return Predict(lesson.inputs, {}).contiguous();
  const int64_t count = lesson.inputs.size(0);
  Tensor predictions = at::empty({outputs(), count}, compute_.device());
  const int64_t streams = policy_ != nullptr ? policy_->size() : 1;
  const auto advance = [&](int64_t first_frame, const Tensor& before) {
    Tensor states = before.clone();
    const int64_t first = first_frame * streams;
    const int64_t samples = states.size(0) * streams;
    predictions.narrow(1, first, samples)
        .copy_(Predict(lesson.inputs.narrow(0, first, samples), states.flatten(0, 1)));
    return states;
  };
  const Tensor earlier = std::exchange(
      memories_,
      predictions.new_empty({count / streams, streams, plan_.env.recording.memory_size}));
  Recollect(*lesson.timeline, earlier, advance, memories_);
  return predictions;
}

Tensor Critic::ByOutput(const Tensor& by_agent) const {
  return policy_ != nullptr ? by_agent.reshape({1, -1}) : by_agent.t().contiguous();
}

Tensor Critic::ByAgent(const Tensor& by_output) const {
  return policy_ != nullptr ? by_output.view({-1, policy_->size()}) : by_output.t().contiguous();
}

}  // namespace troupe
