// The description of a network, which the actor, the learner, the export and the weights file
// share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "nn/layers.h"

namespace troupe {

// Dense layers in a row, which one kernel takes together.
struct DenseShape {
  int inputs = 0;
  std::vector<DenseLayer> layers;

  int outputs() const { return layers.back().outputs; }
  // Where a layer's weight starts among their parameters. Its bias follows.
  int64_t offset(size_t layer) const;
  int64_t parameter_count() const { return offset(layers.size()); }
};

// One step of running a network: some dense layers, or one of another kind.
struct Stage {
  std::variant<DenseShape, Convolution, LayerNorm, Gru, Standardization> work;
  int64_t inputs = 0;
  int64_t outputs = 0;
  // Of its parameters, within the network's.
  int64_t offset = 0;
  int64_t size = 0;
};

// One named array within a network's flat buffer of parameters.
struct ParameterSlice {
  std::string name;
  std::vector<int64_t> shape;
  int64_t offset = 0;
  int64_t size = 0;
};

struct NetworkShape {
  static constexpr int64_t kMaxWidth = int64_t{1} << 28;

  int inputs = 0;
  std::vector<Layer> layers;
  // Parameters that no layer uses and a head does: a Gaussian's log standard deviations.
  int log_stds = 0;

  // Each layer takes what it is given, at most one is a GRU, and the last is dense and linear.
  bool IsSound() const;

  // Of the input, and then after each layer.
  std::vector<int64_t> Widths() const;
  int outputs() const { return static_cast<int>(Widths().back()); }
  // Floats of recurrent state.
  int memory_size() const { return Find<Gru>().value_or(Gru()).size; }
  std::vector<Stage> Stages() const;

  // Two for each layer, and then log_std.
  std::vector<ParameterSlice> Parameters() const;
  int64_t parameter_count() const;

  template <typename Kind>
  std::optional<Kind> Find() const {
    for (const Layer& layer : layers) {
      if (const Kind* found = std::get_if<Kind>(&layer)) return *found;
    }
    return std::nullopt;
  }
  bool operator==(const NetworkShape&) const = default;
};

}  // namespace troupe
