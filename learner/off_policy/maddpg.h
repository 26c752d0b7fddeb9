// MADDPG (Lowe et al., 2017), and MATD3 (Ackermann et al., 2019), which is three of its settings.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "learner/algorithm.h"

namespace troupe {

absl::StatusOr<std::unique_ptr<Algorithm>> MakeMaddpg(const RunPlan& plan);

}  // namespace troupe
