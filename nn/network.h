// The description of a network, which the actor, the learner and the weights file share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace troupe {

enum class Activation : uint8_t { kNone, kTanh, kRelu };

struct DenseLayer {
  int outputs = 0;
  Activation activation = Activation::kNone;

  bool operator==(const DenseLayer&) const = default;
};

// One named array within a network's flat buffer of parameters.
struct ParameterSlice {
  std::string name;
  std::vector<int64_t> shape;
  int64_t offset = 0;
  int64_t size = 0;
};

struct NetworkShape {
  int inputs = 0;
  std::vector<DenseLayer> layers;
  // Parameters that no layer uses and a head does: a Gaussian's log standard deviations.
  int log_stds = 0;

  int outputs() const { return layers.back().outputs; }

  // Each layer's weight [outputs][inputs] and bias, as torch.nn.Linear has them, and then log_std.
  std::vector<ParameterSlice> Parameters() const;
  int64_t parameter_count() const;

  bool operator==(const NetworkShape&) const = default;
};

}  // namespace troupe
