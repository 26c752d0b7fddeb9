// The CPU kernel of QMIX's mixer, a network of two layers whose weights differ from row to row.
#pragma once

#include <cstdint>

namespace troupe {

// mixed = |second| . elu(|first| values + bias) + last
struct MixerRows {
  int64_t rows;
  int64_t agents;
  int64_t size;
  const float* values;   // [row][agent]
  const float* weights;  // [row]: first as [agent][size], then bias, second and last

  int64_t width() const { return (agents + 2) * size + 1; }
};

void MixForward(const MixerRows& mixer, float* mixed);
// From the gradient of `mixed` to those of the mixer's two arrays.
void MixBackward(const MixerRows& mixer, const float* of_mixed, float* of_values,
                 float* of_weights);

}  // namespace troupe
