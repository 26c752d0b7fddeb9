// How large a run's replay is.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "play/run_plan.h"

namespace troupe {

// A row is one slot at one step. The frame at which an episode is truncated takes one too.
struct ReplaySize {
  int64_t rows;
  int64_t row_bytes;
};

ReplaySize SizeOfReplay(const RunPlan& plan);

// Refuses, with a SettingError, a replay that rounds do not fit in or a minibatch that is too
// large.
absl::Status CheckReplay(const RunPlan& plan);

}  // namespace troupe
