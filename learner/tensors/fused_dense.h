// The kernel of nn/dense.h as a differentiable LibTorch function.
#pragma once

#include "learner/tensors/torch.h"
#include "nn/dense.h"

namespace troupe {

// As Network::Forward, on the CPU. `kernel` must outlive the backward pass.
Tensor FusedDense(const DenseStack& kernel, const Tensor& parameters, const Tensor& table,
                  const Tensor& samples);

}  // namespace troupe
