#include "learner/tensors/descent.h"

#include <algorithm>
#include <cstring>

#include <map>
#include <utility>

#include "learner/minibatches.h"

namespace troupe {
namespace {

struct Sums {
  Tensor gradient;
  Tensor statistics;
};

void Accumulate(const Tensor& part, Tensor& sum) {
  if (part.defined()) sum = sum.defined() ? sum.add_(part) : part;
}

// Each shard goes forward, through the loss and back on one thread, and the shards are added in a
// fixed order. So threads meet once per step, and the result does not depend on their timing.
Sums Differentiate(const Tensor& parameters, const Tensor& samples, LossFunction loss, bool measure,
                   const Compute& compute, double share) {
  std::vector<Sums> shards(compute.Shards(samples.numel(), share));
  compute.ParallelFor(static_cast<int>(shards.size()), [&](int shard) {
    const Tensor leaf = parameters.detach().requires_grad_();
    compute.ForEachChunk(
        samples.numel(), shard, static_cast<int>(shards.size()), [&](int64_t first, int64_t count) {
          const Objective objective = loss(leaf, samples.narrow(0, first, count), measure);
          Accumulate(torch::autograd::grad({objective.loss}, {leaf})[0], shards[shard].gradient);
          if (measure)
            Accumulate(at::stack(objective.statistics).detach(), shards[shard].statistics);
        });
  });
  Sums total;
  for (const Sums& shard : shards) {
    Accumulate(shard.gradient, total.gradient);
    Accumulate(shard.statistics, total.statistics);
  }
  return total;
}

}  // namespace

Itinerary::Itinerary(absl::Span<const int32_t> sample_list, int epochs, int minibatch_count,
                     RandomStream random, const Compute& compute)
    : samples(std::ssize(sample_list)),
      minibatches(static_cast<int>(std::clamp<int64_t>(samples, 1, minibatch_count))) {
  const Tensor host = at::empty(
      {epochs, samples}, at::TensorOptions(at::kInt).pinned_memory(compute.device().is_cuda()));
  auto* next = host.data_ptr<int32_t>();
  for (int epoch = 0; epoch < epochs; ++epoch) {
    for (const auto [first, size] : Deal(samples, minibatches, random.Fork(epoch))) {
      next = std::copy_n(&sample_list[first], size, next);
    }
  }
  order = host.to(compute.device(), /*non_blocking=*/true);
}

Tensor Descend(const Itinerary& itinerary, LossFunction loss, double learning_rate, Adam& optimizer,
               const Compute& compute, double share) {
  // Minibatches have at most two sizes, and each step's samples are copied to one place. So a few
  // routines serve for all the steps.
  const Tensor chosen =
      itinerary.order.new_empty(MinibatchStart(itinerary.samples, itinerary.minibatches, 1));
  const auto step = [&](int64_t size, bool measure) {
    const Sums sums = Differentiate(optimizer.parameters(), chosen.narrow(0, 0, size), loss,
                                    measure, compute, share);
    const Tensor norm = optimizer.Step(sums.gradient.div_(size), learning_rate);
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
      const int64_t first = MinibatchStart(itinerary.samples, itinerary.minibatches, m);
      const int64_t size = MinibatchStart(itinerary.samples, itinerary.minibatches, m + 1) - first;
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
