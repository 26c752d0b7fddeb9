#include "learner/off_policy/mixer.h"

namespace troupe {

Tensor MixMonotonically(const Tensor& values, const Tensor& weights) {
  const int64_t agents = values.size(1);
  const int64_t size = weights.size(0) / (agents + 2);
  const std::vector<Tensor> parts = weights.split_with_sizes({agents * size, size, size, 1});
  const Tensor first = parts[0].abs().unflatten(0, {agents, size});
  const Tensor hidden = at::elu((first * values.t().contiguous().unsqueeze(1)).sum(0) + parts[1]);
  return ((hidden * parts[2].abs()).sum(0, /*keepdim=*/true) + parts[3]).view({-1, 1});
}

}  // namespace troupe
