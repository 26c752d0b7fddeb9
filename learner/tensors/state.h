// Tensors that belong in a checkpoint.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/safetensors.h"
#include "learner/tensors/torch.h"

namespace troupe {

// Handles to float32 tensors that are only ever changed in place.
using State = std::map<std::string, Tensor>;

std::vector<float> ToVector(const Tensor& tensor);

Arrays SaveState(const State& state);
absl::Status LoadState(const Arrays& arrays, const State& state);

// Fails unless every number in `state` is finite, and otherwise brings `results`, which are float32
// vectors, to the host end to end. Waits for the device, once.
absl::StatusOr<std::vector<float>> DownloadIfFinite(std::vector<Tensor> results,
                                                    const State& state);

}  // namespace troupe
