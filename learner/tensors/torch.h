// The part of LibTorch that the learner uses. Never include it beside gRPC: their CHECK macros
// clash.
#pragma once

#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

namespace troupe {

using Tensor = at::Tensor;

// As at::cat, but one part is not copied.
inline Tensor Join(at::TensorList parts, int64_t dimension) {
  return parts.size() == 1 ? parts[0] : at::cat(parts, dimension);
}

}  // namespace troupe
