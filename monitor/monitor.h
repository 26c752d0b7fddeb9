// The monitor service: watches the learner's episodes for change points.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "core/files.h"

namespace troupe {

struct MonitorOptions {
  std::string address;
  Path credentials;
  std::string metrics_address;
};

// Serves until training has finished or a stop signal comes.
absl::Status RunMonitor(const MonitorOptions& options);

}  // namespace troupe
