// What a report needs to know of a run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/files.h"
#include "core/json.h"
#include "results/curve.h"

namespace troupe {

// Values as text, by dotted key.
using FlatSettings = std::map<std::string, std::string>;

struct RunRecord {
  std::string name;  // its path
  int64_t seed = 0;
  std::string env;
  FlatSettings params;
  std::string env_version;  // of the user's own
  std::string algorithm;
  FlatSettings settings;  // all the others that bear on its curves
  bool finished = false;
  Json changes;  // as from ReadChanges
  Json payoffs;  // its league's table and who is in it, or null
  Curve training;
  Curve evaluation;  // empty unless it was evaluated from its start to its end
};

// The run directories that are, or are within, `places`: each once, in order. A place with none is
// an error.
absl::StatusOr<std::vector<Path>> FindRuns(absl::Span<const Path> places);

// `metric` is a column of its logs. Runs none of the user's code.
absl::StatusOr<RunRecord> ReadRunRecord(const Path& run, std::string_view metric);

}  // namespace troupe
