// Which runs a sweep consists of.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/files.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

struct SweepGrid {
  // Configurations, and overrides. One with several values, as in key=1,2, is an axis of the grid.
  std::vector<std::string> words;
  int seeds = 0;  // 1 to this many; 0 leaves them to the words

  // The first configuration's, if it is the only one.
  std::string Name() const;
};

struct SweepRun {
  std::string variant;  // a configuration's name and its place on each axis; fit to name a folder
  int64_t seed = 0;
  absl::Status
      refusal;  // of its settings, as far as they can be checked without the user's environment
  std::string yaml;   // the configuration as it was when the sweep began, with the overrides in it
  v1::Config config;  // the same, unless it was refused
  int64_t learner_bytes = 0;  // of the user's environment, only the most that its replay may take
};

// Every variant's first seed, then every variant's second, and so on, so that a sweep which is cut
// short still compares them all.
absl::StatusOr<std::vector<SweepRun>> Expand(const SweepGrid& grid);

}  // namespace troupe
