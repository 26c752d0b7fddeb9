// The monitor service: watches the learner's episodes for change points.
#pragma once

#include "absl/status/status.h"
#include "core/station.h"

namespace troupe {

// Serves until training has finished or a stop signal comes.
absl::Status RunMonitor(const Station& station);

}  // namespace troupe
