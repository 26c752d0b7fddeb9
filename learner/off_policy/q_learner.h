// IQL, VDN (Sunehag et al., 2018) and QMIX (Rashid et al., 2018), which differ only in the mixer.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "learner/algorithm.h"

namespace troupe {

absl::StatusOr<std::unique_ptr<Algorithm>> MakeQLearner(const RunPlan& plan);

}  // namespace troupe
