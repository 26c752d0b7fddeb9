// QMIX's mixing network (Rashid et al., 2018).
#pragma once

#include "learner/tensors/torch.h"

namespace troupe {

// The team's value, as [row][1], from its agents' as [row][agent]. It never falls when one of
// theirs rises, so their greedy actions are the team's. `weights` is [output][row], from the
// hypernetwork: the first layer's weights for each agent, its biases, the second layer's weights,
// and its bias.
Tensor MixMonotonically(const Tensor& values, const Tensor& weights);

}  // namespace troupe
