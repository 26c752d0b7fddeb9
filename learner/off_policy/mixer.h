// QMIX's mixing network (Rashid et al., 2018).
#pragma once

#include "learner/tensors/torch.h"

namespace troupe {

// The team's value, as [row][1], from its agents' as [row][agent]. It never falls when one of
// theirs rises, so their greedy actions are the team's. `weights` is [row][output], from the
// hypernetwork, and is laid out as nn/mixing.h says.
Tensor MixMonotonically(const Tensor& values, const Tensor& weights);

}  // namespace troupe
