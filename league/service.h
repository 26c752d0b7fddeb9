// The league service: keeps pools of past policies, and says who plays whom.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "core/files.h"

namespace troupe {

struct LeagueOptions {
  std::string address;
  Path credentials;
  std::string metrics_address;
  Path folder;  // of the pools
};

// Serves until training has finished or a stop signal comes.
absl::Status RunLeague(const LeagueOptions& options);

}  // namespace troupe
