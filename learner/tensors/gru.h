// The gates of a GRU (Cho et al., 2014), in the form that torch.nn.GRUCell has.
#pragma once

#include "learner/tensors/torch.h"

namespace troupe {

// The next state. `state` is [row][size], and each set of terms is [row][3 * size].
Tensor GruStep(const Tensor& from_input, const Tensor& from_state, const Tensor& state);

}  // namespace troupe
