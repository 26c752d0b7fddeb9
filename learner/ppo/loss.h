// The losses of PPO, as MAPPO uses them (Yu et al., 2022). Each is given per sample.
#pragma once

#include "learner/tensors/torch.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// min(r A, clip(r, 1 - eps, 1 + eps) A), to be maximised. `ratio` is the policy's probability of
// the action over that of the policy that acted.
Tensor ClippedSurrogate(const Tensor& ratio, const Tensor& advantage, double clip);

// The worse of the errors of `value`, and of `value` held within `value_clip` of `old_value`.
Tensor ValueLoss(const Tensor& value, const Tensor& old_value, const Tensor& target,
                 const v1::AlgorithmConfig& config);

}  // namespace troupe
