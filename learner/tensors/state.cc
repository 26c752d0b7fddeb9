#include "learner/tensors/state.h"

#include "core/status.h"

namespace troupe {

std::vector<float> ToVector(const Tensor& tensor) {
  const Tensor host = tensor.cpu().contiguous();
  const auto* values = host.const_data_ptr<float>();
  return {values, values + host.numel()};
}

Arrays SaveState(const State& state) {
  Arrays arrays;
  for (const auto& [name, tensor] : state) arrays[name] = {tensor.sizes().vec(), ToVector(tensor)};
  return arrays;
}

absl::Status LoadState(const Arrays& arrays, const State& state) {
  for (const auto& [name, tensor] : state) {
    const auto found = arrays.find(name);
    if (found == arrays.end() || found->second.shape != tensor.sizes().vec()) {
      return absl::FailedPreconditionError(absl::StrCat(
          name, " is missing, or is not of the shape that the configuration gives it"));
    }
    tensor.copy_(at::tensor(found->second.values).view(tensor.sizes()));
  }
  return absl::OkStatus();
}

absl::Status CheckFinite(const State& state) {
  for (const auto& [name, tensor] : state) {
    if (!AllFinite(ToVector(tensor))) {
      return absl::OutOfRangeError(absl::StrCat(
          "training diverged: ", name,
          " is no longer finite; lower algorithm.learning_rate, or scale the rewards down"));
    }
  }
  return absl::OkStatus();
}

}  // namespace troupe
