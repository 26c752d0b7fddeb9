// Runs a whole network forward on the CPU's kernels, for actors.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/types/span.h"
#include "nn/dense.h"
#include "nn/network.h"

namespace troupe {

// A row's output does not depend on the other rows. Immutable, so threads can share it.
class Inference {
 public:
  // `shape` must be sound.
  Inference(const NetworkShape& shape, absl::Span<const float> parameters);

  // The most rows to give Forward at once, for what passes between layers to stay in cache.
  int64_t tile_rows() const { return tile_rows_; }

  // `memory` is each row's recurrent state, and is moved on. `output` is [outputs][output_stride].
  void Forward(const DenseInput& input, float* memory, float* output, int64_t output_stride) const;

 private:
  struct Step {
    int64_t outputs;
    std::function<void(const DenseInput& input, float* memory, const DenseOutput& output)> run;
  };

  std::vector<Step> steps_;
  int64_t tile_rows_;
};

}  // namespace troupe
