#pragma once

#include <cstdint>

#include "learner/tensors/device_batch.h"
#include "learner/tensors/torch.h"

namespace troupe {

// Generalized advantage estimation (Schulman et al., 2016) along each agent's own decisions. From
// `values` as [frame][agent] to advantages as [row][agent], which are 0 where no transition starts.
Tensor EstimateAdvantages(const LinkTensors& links, const Tensor& values, int64_t slots,
                          double gamma, double lambda);

}  // namespace troupe
