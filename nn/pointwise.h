// The CPU kernels that are not matrix products. A row's result depends on no other row.
#pragma once

#include <cstdint>

namespace troupe {

// Rows of a GRU's step. Both sets of terms are [row][reset, update, candidate][size].
struct GruGates {
  int64_t rows;
  int64_t size;
  const float* from_input;
  const float* from_state;
  const float* state;  // [row][size]
};

// `next` may be the state itself.
void GruForward(const GruGates& gates, float* next);
// From the gradient of `next` to those of the three arrays of `gates`.
void GruBackward(const GruGates& gates, const float* of_next, float* of_input, float* of_terms,
                 float* of_state);

// Layer normalisation. `parameters` is the weight and then the bias.
void NormalizeRow(const float* input, int64_t width, const float* parameters, float* output);

}  // namespace troupe
