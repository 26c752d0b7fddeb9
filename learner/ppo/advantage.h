#pragma once

#include <cstdint>

#include "learner/tensors/device_batch.h"
#include "learner/tensors/torch.h"

namespace troupe {

// Generalized advantage estimation (Schulman et al., 2016) along each agent's own decisions. From
// `values` as [frame][agent] to advantages as [row][agent], which are 0 where no transition starts.
Tensor EstimateAdvantages(const LinkTensors& links, const Tensor& values, int64_t slots,
                          double gamma, double lambda);

struct Moments {
  Tensor mean;
  Tensor variance;
};

// Along the last axis, of the entries whose `weight` is 1. Both are 0 where there are none.
Moments WeightedMoments(const Tensor& values, const Tensor& weight);

}  // namespace troupe
