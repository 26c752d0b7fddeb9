// The devices that Compute::Open chooses between.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "learner/tensors/compute.h"

namespace troupe {

std::unique_ptr<Compute> OpenCpu(const v1::Config& config);

// The first visible GPU. An error says why there is none, and what to do. It is kUnimplemented in a
// build without CUDA.
absl::StatusOr<std::unique_ptr<Compute>> OpenCuda(const v1::Config& config);

}  // namespace troupe
