// The kernel of nn/dense.h as a differentiable LibTorch function.
#pragma once

#include "learner/tensors/torch.h"
#include "nn/dense.h"

namespace troupe {

// From float32 [rows][inputs] on the CPU to [outputs][rows]. `kernel` must outlive the backward
// pass.
Tensor FusedDense(const DenseStack& kernel, const Tensor& parameters, const Tensor& inputs);

}  // namespace troupe
