#include "nn/network.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace troupe {

std::vector<ParameterSlice> NetworkShape::Parameters() const {
  std::vector<ParameterSlice> slices;
  int64_t offset = 0;
  const auto add = [&](std::string name, std::vector<int64_t> shape) {
    const int64_t size = shape.front() * (shape.size() == 2 ? shape.back() : 1);
    slices.push_back({std::move(name), std::move(shape), offset, size});
    offset += size;
  };
  int width = inputs;
  for (size_t i = 0; i < layers.size(); ++i) {
    add(absl::StrCat("layers.", i, ".weight"), {layers[i].outputs, width});
    add(absl::StrCat("layers.", i, ".bias"), {layers[i].outputs});
    width = layers[i].outputs;
  }
  if (log_stds > 0) add("log_std", {log_stds});
  return slices;
}

int64_t NetworkShape::parameter_count() const {
  const ParameterSlice last = Parameters().back();
  return last.offset + last.size;
}

}  // namespace troupe
