// Starts a run from another's weights.
#pragma once

#include "absl/status/status.h"
#include "learner/algorithm.h"
#include "play/run_plan.h"

namespace troupe {

// Gives a new `algorithm` the networks and normalisers that `initial_weights` names.
absl::Status WarmStart(const RunPlan& plan, Algorithm& algorithm);

}  // namespace troupe
