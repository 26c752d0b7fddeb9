#pragma once

#include "learner/tensors/torch.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// `algorithm.value_loss`, of each value.
inline Tensor ValueError(const Tensor& value, const Tensor& target,
                         const v1::AlgorithmConfig& config) {
  return config.value_loss() == v1::VALUE_LOSS_HUBER
             ? at::huber_loss(value, target, at::Reduction::None, config.huber_delta())
             : at::mse_loss(value, target, at::Reduction::None) / 2;
}

}  // namespace troupe
