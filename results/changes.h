// Reads a run's changes.csv.
#pragma once

#include "absl/status/statusor.h"
#include "core/json.h"
#include "core/run_directory.h"

namespace troupe {

// A list of what ChangeToJson gave, each with its `kept` too. Empty if there have been none.
absl::StatusOr<Json> ReadChanges(const RunDirectory& run);

}  // namespace troupe
