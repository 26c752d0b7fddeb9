// Reads members out of a run's pool, whose tables are in league/archive.cc.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/database.h"
#include "core/run_directory.h"

namespace troupe {

// Of the pool's tables. Every later release must open it.
inline constexpr int kPoolVersion = 1;

// Fails unless this release reads it.
absl::Status CheckPoolVersion(Database& pool, const Path& path);

struct StoredMember {
  std::string name;
  std::vector<std::string> agents;  // of its side
  double weight = 0;                // in its side's mixture, which need not sum to 1
  std::string script;
  std::string weights;  // a safetensors file, unless it is a script
};

// Those whose names match `pattern`, oldest first, with equal weights. "mixture" gives the pool's
// own. Fails if there are none.
absl::StatusOr<std::vector<StoredMember>> ReadMembers(const RunDirectory& run,
                                                      const std::string& pattern);

}  // namespace troupe
