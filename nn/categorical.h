// Draws from many categorical distributions at once.
#pragma once

#include <cstdint>

namespace troupe {

// What a forbidden action's logit becomes. Its probability is exactly 0, and unlike minus infinity
// it keeps entropy and gradients finite.
inline constexpr float kMaskedLogit = -1e10F;

// Every array's rows are padded to a multiple of this, so that no row is finished in scalar code.
inline constexpr int64_t kCategoricalPadding = 16;

// `logits` is [choices][rows], and is used up. `uniforms` holds a number in [0, 1) for each row;
// where that is negative instead, the likeliest choice is taken.
void SampleCategorical(float* logits, int choices, int64_t rows, const float* uniforms,
                       int32_t* actions, float* log_probs);

}  // namespace troupe
