// The kinds of layer that a network is made of. Each maps a row of numbers to a row of numbers.
//
// A new kind joins `Layer`. The compiler then asks for it in the weights file (nn/weights.cc), the
// actor (nn/inference.cc), the learner (learner/tensors/network.cc) and the export
// (results/onnx_policy.cc), and tests/system/test_export.py holds those to one answer.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/spaces.h"

namespace troupe {

enum class Activation : uint8_t { kNone, kTanh, kRelu };

// A layer's parameters, in order.
using NamedShapes = std::vector<std::pair<std::string_view, std::vector<int64_t>>>;

// As torch.nn.Linear.
struct DenseLayer {
  int outputs = 0;
  Activation activation = Activation::kNone;

  bool Takes(int64_t /*inputs*/) const { return outputs > 0; }
  int64_t Outputs(int64_t /*inputs*/) const { return outputs; }
  NamedShapes Parameters(int64_t inputs) const {
    return {{"weight", {outputs, inputs}}, {"bias", {outputs}}};
  }
  bool operator==(const DenseLayer&) const = default;
};

// Filters each of the `count` grids that the row starts with, and passes the rest of it on. Pixels
// are first divided by 255.
struct Convolution {
  Grid grid;
  int count = 1;
  int filters = 0;
  int kernel = 3;
  int stride = 1;
  int padding = 0;
  Activation activation = Activation::kNone;

  Grid Result() const {
    const auto side = [this](int cells) { return (cells + 2 * padding - kernel) / stride + 1; };
    return {side(grid.height), side(grid.width), filters};
  }
  int patch_size() const { return kernel * kernel * grid.channels; }
  float scale() const { return grid.pixels ? 1.0F / 255 : 1; }

  bool Takes(int64_t inputs) const;
  int64_t Outputs(int64_t inputs) const { return inputs + count * (Result().size() - grid.size()); }
  NamedShapes Parameters(int64_t /*inputs*/) const {
    return {{"weight", {filters, kernel, kernel, grid.channels}}, {"bias", {filters}}};
  }
  bool operator==(const Convolution&) const = default;
};

// As torch.nn.LayerNorm.
struct LayerNorm {
  static constexpr float kEpsilon = 1e-5F;

  static bool Takes(int64_t /*inputs*/) { return true; }
  static int64_t Outputs(int64_t inputs) { return inputs; }
  static NamedShapes Parameters(int64_t inputs) {
    return {{"weight", {inputs}}, {"bias", {inputs}}};
  }
  bool operator==(const LayerNorm&) const = default;
};

// The recurrent half of torch.nn.GRUCell: weight_hh and bias_hh. The dense layer before it is the
// other half, and gives the reset, update and candidate terms in turn. Its output is its new state.
struct Gru {
  int size = 0;

  bool Takes(int64_t inputs) const { return size > 0 && inputs == int64_t{3} * size; }
  int64_t Outputs(int64_t /*inputs*/) const { return size; }
  NamedShapes Parameters(int64_t inputs) const {
    return {{"weight", {inputs, size}}, {"bias", {inputs}}};
  }
  bool operator==(const Gru&) const = default;
};

// (x - mean) * scale, within +-kLimit, for `count` numbers from `first`. Its parameters are running
// moments, and have no gradient.
struct Standardization {
  static constexpr float kLimit = 10;
  int first = 0;
  int count = 0;

  bool Takes(int64_t inputs) const { return first >= 0 && count > 0 && count <= inputs - first; }
  static int64_t Outputs(int64_t inputs) { return inputs; }
  NamedShapes Parameters(int64_t /*inputs*/) const {
    return {{"mean", {count}}, {"scale", {count}}};
  }
  bool operator==(const Standardization&) const = default;
};

using Layer = std::variant<DenseLayer, Convolution, LayerNorm, Gru, Standardization>;

}  // namespace troupe
