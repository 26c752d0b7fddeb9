// The part of LibTorch that the learner uses. Never include it beside gRPC: their CHECK macros
// clash.
#pragma once

#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

namespace troupe {

using Tensor = at::Tensor;

}  // namespace troupe
