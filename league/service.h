// The league service: keeps pools of past policies, and says who plays whom.
#pragma once

#include "absl/status/status.h"
#include "core/files.h"
#include "core/station.h"

namespace troupe {

// Serves until training has finished or a stop signal comes. `folder` is for the pools.
absl::Status RunLeague(const Station& station, const Path& folder);

}  // namespace troupe
