// The gate between an environment or a peer and the learner.
#pragma once

#include "absl/status/status.h"
#include "core/spaces.h"
#include "core/trajectory.h"

namespace troupe {

// Checks that every number is finite, every flag is a flag, and every action that was taken exists
// and was legal. The error names the environment, the agent and the field.
absl::Status CheckTrajectory(const EnvSpec& spec, const Trajectory& trajectory);

// The first of those checks, for one row.
absl::Status CheckFinite(const EnvSpec& spec, const Table& table, int64_t row);

// Whether that was its complaint.
bool IsAboutNonFiniteNumber(const absl::Status& status);

}  // namespace troupe
