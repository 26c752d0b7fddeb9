// Tensors that belong in a checkpoint.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/safetensors.h"
#include "learner/tensors/torch.h"

namespace troupe {

// Handles to float32 tensors that are only ever changed in place.
using State = std::map<std::string, Tensor>;

std::vector<float> ToVector(const Tensor& tensor);

Arrays SaveState(const State& state);
absl::Status LoadState(const Arrays& arrays, const State& state);

// Waits for the device.
absl::Status CheckFinite(const State& state);

}  // namespace troupe
