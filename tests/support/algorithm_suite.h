// The fixture of the suites that run for several algorithms, on every device.
#pragma once

#include <string>
#include <tuple>

#include "absl/strings/str_join.h"
#include "tests/support/session.h"

#define INSTANTIATE_FOR_ALGORITHMS(suite, names)                                                  \
  INSTANTIATE_TEST_SUITE_P(Named, suite, testing::Combine(names, testing::Values("cpu", "cuda")), \
                           [](const auto& test) { return absl::StrJoin(test.param, "_"); })

namespace troupe {

class AlgorithmSuite : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  void SetUp() override {
    if (std::get<1>(GetParam()) == "cpu") return;
    SKIP_WITHOUT_GPU();
  }

  static const std::string& name() { return std::get<0>(GetParam()); }

  static std::string Yaml(std::string_view algorithm, std::string_view more) {
    return absl::StrCat("device: ", std::get<1>(GetParam()), "\n", AlgorithmYaml(name(), algorithm),
                        more);
  }

  // With as many kinds of action as the algorithm takes.
  static std::unique_ptr<Environment> MakeScouts() {
    return TakesContinuousActions(name()) ? MakeScoutGame() : MakeDiscreteScoutGame();
  }
};

}  // namespace troupe
