#include <array>
#include <cmath>
#include <vector>

#include "nn/categorical.h"
#include "tests/support/simd_targets.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::Each;

using Categorical = OnEverySimdTarget;

TEST_P(Categorical, SharesOutTheUnitIntervalByProbabilityAndSkipsMaskedChoices) {
  constexpr int kRows = 1600;
  const std::array<float, 5> chances = {0, 0.25, 0, 0.75, 0};
  std::vector<float> logits;
  for (const float p : chances)
    logits.insert(logits.end(), kRows, p > 0 ? 50 + std::log(p) : kMaskedLogit);
  std::vector<float> uniforms(kRows);
  for (int row = 1; row < kRows; ++row) uniforms[row] = (static_cast<float>(row) + 0.5F) / kRows;
  uniforms.back() = std::nextafter(1.0F, 0.0F);
  std::vector<int32_t> actions(kRows);
  std::vector<float> log_probs(kRows);

  SampleCategorical(std::vector(logits).data(), 5, kRows, uniforms.data(), actions.data(),
                    log_probs.data());
  for (int row = 0; row < kRows; ++row) {
    ASSERT_EQ(actions[row], row < kRows / 4 ? 1 : 3) << row;
    ASSERT_NEAR(log_probs[row], std::log(chances.at(actions[row])), 1e-5);
  }
  SampleCategorical(logits.data(), 5, kRows, std::vector(kRows, -1.0F).data(), actions.data(),
                    log_probs.data());
  EXPECT_THAT(actions, Each(3));
}

INSTANTIATE_TEST_SUITE_P(Simd, Categorical, SimdTargets(), SimdTargetName);

}  // namespace
}  // namespace troupe
