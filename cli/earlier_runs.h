// What earlier sweeps left in an output folder.
#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"
#include "core/run_directory.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// The configuration that a sweep last asked for there.
inline Path RequestOf(const RunDirectory& run) { return run.root().string() + ".yaml"; }

// Whether that is `config`, however it was written.
bool WasAskedFor(const RunDirectory& run, const v1::Config& config);

// Fails if the run has trained under settings with another outcome. `train` would resume it with
// another batch size, say, and its scores would then pass for that one's.
absl::Status CheckSameExperiment(const RunDirectory& run, const v1::Config& config);

// Finds runs by their settings, since a folder's name says only what varied in the grid that made
// it.
class EarlierRuns {
 public:
  explicit EarlierRuns(const Path& output);

  // Where `config` has been trained, or else `named`. No folder is found twice.
  RunDirectory Take(const v1::Config& config, const RunDirectory& named);

 private:
  std::map<std::string, RunDirectory> runs_;
};

}  // namespace troupe
