#include "learner/tensors/trainee.h"

#include <algorithm>
#include <numeric>
#include "play/algorithms.h"

namespace troupe {
namespace {

int64_t HeftOf(const NetworkShape& shape) {
  // An MLP's activations mostly stay within its kernel's tiles.
  const int64_t ordinary = shape.Stages().size() == 1 ? 8192 : 256;
  const std::vector<int64_t> widths = shape.Widths();
  return 1 + std::reduce(widths.begin(), widths.end()) / ordinary;
}

}  // namespace

Trainee::Trainee(const NetworkShape& shape, const Tensor& initial, const v1::Config& config,
                 const Compute& compute)
    : config_(config),
      compute_(compute),
      network_(shape, compute),
      heft_(HeftOf(shape)),
      optimizer_(initial.to(compute.device()), config.algorithm().adam_epsilon(),
                 config.algorithm().max_gradient_norm()) {
  if (const std::optional<Standardization> layer = shape.Find<Standardization>())
    inputs_.emplace(layer->count, compute.device(), /*least_variance=*/1e-8);
}

Itinerary Trainee::Plan(const std::vector<int32_t>& samples, const Succession& succession,
                        RandomStream random) const {
  const v1::AlgorithmConfig& algorithm = config_.algorithm();
  const Dealing dealing = {algorithm.epochs(), algorithm.minibatches(), heft_};
  if (!recurrent()) return {samples, /*chunk_span=*/1, dealing, random, compute_};
  const int span = config_.model().chunk_length();
  const Chunks chunks = CutIntoChunks(samples, succession, span);
  Itinerary itinerary(chunks.samples, span, dealing, random, compute_);
  itinerary.follows = at::tensor(chunks.follows).unsqueeze(1).to(compute_.device());
  return itinerary;
}

void Trainee::Observe(absl::Span<const Sight> sights, int64_t steps) {
  const std::optional<Standardization> layer = network_.shape().Find<Standardization>();
  if (!layer || !inputs_) return;

  // A few columns at a time, for a table of bytes grows eightfold on the way.
  constexpr int64_t kBlockNumbers = int64_t{1} << 24;
  std::vector<Tensor> means;
  std::vector<Tensor> variances;
  for (int64_t first = layer->first; const auto& [table, weight] : sights) {
    const Tensor seen =
        table.narrow(0, 0, weight.size(1))
            .slice(1, std::max<int64_t>(first, 0), std::max<int64_t>(first + layer->count, 0));
    first -= table.size(1);
    for (const Tensor& block : seen.split(1 + kBlockNumbers / weight.size(1), 1)) {
      const Moments moments = WeightedMoments(block.t(), weight);
      means.push_back(moments.mean);
      variances.push_back(moments.variance);
    }
  }
  inputs_->Update({at::cat(means), at::cat(variances)}, sights.front().weight, steps);
  // It is the first layer.
  parameters()
      .narrow(0, 0, moment_count())
      .copy_(at::cat({inputs_->mean(), inputs_->Deviation().reciprocal()}).flatten());
}

int64_t Trainee::moment_count() const { return inputs_ ? 2 * inputs_->mean().numel() : 0; }

Tensor Trainee::Predict(int64_t samples,
                        absl::FunctionRef<Tensor(int64_t, int64_t)> forward) const {
  return Join(compute_.MapChunks<Tensor>(samples, heft_, /*share=*/1, forward), 1);
}

PolicyWeights Trainee::AsPolicy(const RunPlan& plan, const PolicySpec& policy) const {
  PolicyWeights weights{.name = policy.name,
                        .agent_id = config_.model().agent_id(),
                        .shape = network_.shape(),
                        .parameters = ToVector(parameters()),
                        .head = TraitsOf(config_.algorithm()).head};
  for (const int agent : policy.agents) weights.agents.push_back(plan.env.agent_name(agent));
  return weights;
}

void Trainee::Register(const std::string& prefix, State& state) const {
  optimizer_.Register(prefix, state);
  if (inputs_) inputs_->Register(prefix + "/inputs", state);
}

}  // namespace troupe
