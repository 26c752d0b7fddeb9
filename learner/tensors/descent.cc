#include "learner/tensors/descent.h"

#include <algorithm>
#include <cstring>

#include <map>
#include <utility>

#include "learner/minibatches.h"

namespace troupe {
namespace {

void Accumulate(const Tensor& part, Tensor& sum) {
  if (part.defined()) sum = sum.defined() ? sum.add_(part) : part;
}

void Accumulate(const Sums& part, Sums& sum) {
  sum.gradients.resize(std::max(sum.gradients.size(), part.gradients.size()));
  for (size_t i = 0; i < part.gradients.size(); ++i)
    Accumulate(part.gradients[i], sum.gradients[i]);
  Accumulate(part.statistics, sum.statistics);
}

}  // namespace

// Each shard goes forward, through the loss and back on one thread, and the shards are added in a
// fixed order. So threads meet once per step, and the result does not depend on their timing.
Sums Differentiate(absl::Span<const Tensor> parameters, int64_t rows, int64_t heft, PartLoss loss,
                   const Compute& compute, double share) {
  std::vector<Sums> shards(std::min<int64_t>(rows, compute.Shards(rows * heft, share)));
  compute.ParallelFor(static_cast<int>(shards.size()), [&](int shard) {
    std::vector<Tensor> leaves;
    for (const Tensor& flat : parameters) leaves.push_back(flat.detach().requires_grad_());
    const auto add = [&](int64_t first, int64_t count) {
      const auto [value, statistics] = loss(leaves, first, count);
      Accumulate(Sums{torch::autograd::grad({value}, leaves),
                      statistics.empty() ? Tensor() : at::stack(statistics).detach()},
                 shards[shard]);
    };
    compute.ForEachChunk(rows, heft, shard, static_cast<int>(shards.size()), add);
  });
  Sums total;
  for (const Sums& shard : shards) Accumulate(shard, total);
  return total;
}

Itinerary::Itinerary(absl::Span<const int32_t> sample_list, int chunk_span, Dealing dealing,
                     RandomStream random, const Compute& compute)
    : samples(std::ssize(sample_list)),
      span(chunk_span),
      minibatches(static_cast<int>(std::clamp<int64_t>(samples / span, 1, dealing.minibatches))),
      heft(dealing.heft) {
  const Tensor host =
      at::empty({dealing.epochs, samples / span, span},
                at::TensorOptions(at::kInt).pinned_memory(compute.device().is_cuda()));
  auto* next = host.data_ptr<int32_t>();
  for (int epoch = 0; epoch < dealing.epochs; ++epoch) {
    for (const auto [first, size] : Deal(samples / span, minibatches, random.Fork(epoch))) {
      next = std::copy_n(&sample_list[first * span], size * span, next);
    }
  }
  order = host.to(compute.device(), /*non_blocking=*/true);
}

Tensor Descend(const Itinerary& itinerary, LossFunction loss, double learning_rate, Adam& optimizer,
               const Compute& compute, double share) {
  // Minibatches have at most two sizes, and each step's samples are copied to one place. So a few
  // routines serve for all the steps.
  const int64_t chunks = itinerary.order.size(1);
  const Tensor chosen =
      itinerary.order.new_empty({MinibatchStart(chunks, itinerary.minibatches, 1), itinerary.span});
  const auto step = [&](int64_t size, bool measure) {
    const auto of_chunks = [&](absl::Span<const Tensor> parameters, int64_t first, int64_t count) {
      Objective objective =
          loss(parameters[0], chosen.narrow(0, first, count).t().flatten(), measure);
      if (!measure) objective.statistics.clear();
      return objective;
    };
    const Sums sums = Differentiate({optimizer.parameters()}, size, itinerary.span * itinerary.heft,
                                    of_chunks, compute, share);
    const Tensor norm =
        optimizer.Step(sums.gradients[0].div_(size * itinerary.span), learning_rate);
    if (!measure) return Tensor();
    return at::cat({sums.statistics / itinerary.samples, norm.view({1}) / itinerary.minibatches});
  };
  std::map<std::pair<int64_t, bool>, Compute::Routine> routines;

  const int64_t epochs = itinerary.order.size(0);
  Tensor means;
  for (int64_t epoch = 0; epoch < epochs; ++epoch) {
    const bool last = epoch + 1 == epochs;
    // On a GPU, measuring every step costs less than recording a second routine.
    const bool measure = last || !chosen.is_cpu();
    for (int m = 0; m < itinerary.minibatches; ++m) {
      const int64_t first = MinibatchStart(chunks, itinerary.minibatches, m);
      const int64_t size = MinibatchStart(chunks, itinerary.minibatches, m + 1) - first;
      chosen.narrow(0, 0, size).copy_(itinerary.order[epoch].narrow(0, first, size));
      Compute::Routine& routine = routines[{size, measure}];
      if (!routine) routine = compute.Record([=] { return step(size, measure); });
      const Tensor measured = routine();
      if (last) Accumulate(measured.clone(), means);
    }
  }
  return means;
}

Tensor SelectSamples(const Tensor& columns, const Tensor& samples) {
  if (!columns.is_cpu()) return columns.index_select(1, samples);
  // LibTorch's CPU version takes several times as long.
  TORCH_CHECK(columns.is_contiguous() && columns.element_size() == 4);
  const int64_t count = samples.numel();
  const auto* chosen = samples.const_data_ptr<int32_t>();
  Tensor selected = at::empty({columns.size(0), count}, columns.options());
  for (int64_t feature = 0; feature < columns.size(0); ++feature) {
    const auto* from =
        static_cast<const char*>(columns.const_data_ptr()) + 4 * feature * columns.size(1);
    auto* to = static_cast<char*>(selected.data_ptr()) + 4 * feature * count;
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + 4 * i, from + 4 * int64_t{chosen[i]}, 4);
  }
  return selected;
}

}  // namespace troupe
