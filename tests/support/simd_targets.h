// Runs a test once on each SIMD target that was compiled.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "hwy/targets.h"

namespace troupe {

class OnEverySimdTarget : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    if ((hwy::SupportedTargets() & GetParam()) == 0) {
      GTEST_SKIP() << "NOT TESTED: this CPU cannot run " << hwy::TargetName(GetParam());
    }
    hwy::SetSupportedTargetsForTest(GetParam());
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

inline auto SimdTargets() {
  std::vector<int64_t> targets;
  for (int64_t left = HWY_TARGETS; left != 0; left &= left - 1) targets.push_back(left & -left);
  return testing::ValuesIn(targets);
}

inline std::string SimdTargetName(const testing::TestParamInfo<int64_t>& test) {
  return hwy::TargetName(test.param);
}

}  // namespace troupe
