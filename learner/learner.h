// The learner service.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "core/files.h"

namespace troupe {

struct LearnerOptions {
  Path run_directory;  // already claimed, and holding the run's configuration
  Path credentials;
  std::string address;
  std::string metrics_address;
  std::string monitor_address;  // empty for none
  std::string league_address;   // the same
  int quorum = 1;               // actors to wait for before the first round
  // By `troupe train`, which starts and stops the other services, and shows the progress.
  bool supervised = false;
};

// Starts or resumes the run, and returns with it saved once it has finished or a stop signal came.
absl::Status RunLearner(const LearnerOptions& options);

}  // namespace troupe
