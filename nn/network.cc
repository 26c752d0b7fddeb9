#include "nn/network.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"

namespace troupe {
namespace {

int64_t Outputs(const Layer& layer, int64_t inputs) {
  return std::visit([&](const auto& kind) { return kind.Outputs(inputs); }, layer);
}

}  // namespace

bool Convolution::Takes(int64_t inputs) const {
  constexpr int kMost = 1 << 12;
  return std::min({grid.height, grid.width, grid.channels, count, filters, kernel, stride}) > 0 &&
         padding >= 0 && std::max({filters, kernel, padding}) <= kMost &&
         1.0 * count * grid.height * grid.width * grid.channels <= static_cast<double>(inputs) &&
         kernel <= std::min(grid.height, grid.width) + 2 * padding &&
         int64_t{kernel} * kernel * grid.channels <= NetworkShape::kMaxWidth;
}

int64_t DenseShape::offset(size_t layer) const {
  int64_t offset = 0;
  for (size_t l = 0; l < layer; ++l)
    offset += (int64_t{l == 0 ? inputs : layers[l - 1].outputs} + 1) * layers[l].outputs;
  return offset;
}

bool NetworkShape::IsSound() const {
  int64_t width = inputs;
  int grus = 0;
  for (const Layer& layer : layers) {
    const bool first = &layer == &layers.front();
    if (width < 1 || width > kMaxWidth || (first && std::holds_alternative<Gru>(layer)) ||
        !std::visit([&](const auto& kind) { return kind.Takes(width); }, layer)) {
      return false;
    }
    width = Outputs(layer, width);
    grus += std::holds_alternative<Gru>(layer) ? 1 : 0;
  }
  const auto* head = layers.empty() ? nullptr : std::get_if<DenseLayer>(&layers.back());
  return head != nullptr && head->activation == Activation::kNone && grus <= 1 && log_stds >= 0;
}

std::vector<int64_t> NetworkShape::Widths() const {
  std::vector<int64_t> widths = {inputs};
  for (const Layer& layer : layers) widths.push_back(Outputs(layer, widths.back()));
  return widths;
}

std::vector<Stage> NetworkShape::Stages() const {
  const std::vector<int64_t> widths = Widths();
  const std::vector<ParameterSlice> slices = Parameters();
  std::vector<Stage> stages;
  for (size_t l = 0; l < layers.size(); ++l) {
    Stage next{.inputs = widths[l], .offset = slices[2 * l].offset};
    std::visit(
        [&]<typename Kind>(const Kind& layer) {
          if constexpr (std::is_same_v<Kind, DenseLayer>) {
            next.work = DenseShape{.inputs = static_cast<int>(widths[l])};
            if (l == 0 || !std::holds_alternative<DenseLayer>(layers[l - 1]))
              stages.push_back(next);
            std::get<DenseShape>(stages.back().work).layers.push_back(layer);
          } else {
            next.work = layer;
            stages.push_back(next);
          }
        },
        layers[l]);
    stages.back().outputs = widths[l + 1];
    stages.back().size += slices[2 * l].size + slices[2 * l + 1].size;
  }
  return stages;
}

std::vector<ParameterSlice> NetworkShape::Parameters() const {
  std::vector<ParameterSlice> slices;
  int64_t offset = 0;
  const auto add = [&](std::string name, std::vector<int64_t> shape) {
    const int64_t size = std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
    slices.push_back({std::move(name), std::move(shape), offset, size});
    offset += size;
  };
  const std::vector<int64_t> widths = Widths();
  for (size_t l = 0; l < layers.size(); ++l) {
    for (const auto& [name, shape] :
         std::visit([&](const auto& kind) { return kind.Parameters(widths[l]); }, layers[l])) {
      add(absl::StrCat("layers.", l, ".", name), shape);
    }
  }
  if (log_stds > 0) add("log_std", {log_stds});
  return slices;
}

int64_t NetworkShape::parameter_count() const {
  const std::vector<ParameterSlice> slices = Parameters();
  return slices.empty() ? 0 : slices.back().offset + slices.back().size;
}

}  // namespace troupe
