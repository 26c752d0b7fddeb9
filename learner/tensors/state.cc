#include "learner/tensors/state.h"

#include <algorithm>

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

absl::StatusOr<std::vector<float>> DownloadIfFinite(std::vector<Tensor> results,
                                                    const State& state) {
  std::vector<Tensor> parts;
  parts.reserve(state.size());
  for (const auto& [name, tensor] : state) parts.push_back(tensor.flatten());
  results.push_back(at::cat(parts).mul_(0).sum(0, /*keepdim=*/true));  // 0, or else NaN
  std::vector<float> numbers = ToVector(at::cat(results));
  if (numbers.back() == 0) {
    numbers.pop_back();
    return numbers;
  }
  const auto spoilt = std::ranges::find_if(
      state, [](const auto& entry) { return !AllFinite(ToVector(entry.second)); });
  return absl::OutOfRangeError(absl::StrCat(
      "training diverged: ", spoilt->first,
      " is no longer finite; lower algorithm.learning_rate, or scale the rewards down"));
}

}  // namespace troupe
