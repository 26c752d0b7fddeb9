// Who plays together, and who against whom.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/policy_mapping.h"
#include "core/spaces.h"

namespace troupe {

struct Team {
  std::string name;
  std::vector<int> agents;  // ascending
  double handicap = 0;
  int side = 0;
};

struct Teams {
  std::vector<Team> all;  // in the order of their first agents
  // Teams that share a policy are of one side, which is named after its first policy.
  std::vector<std::string> sides;

  int size() const { return static_cast<int>(all.size()); }
  std::vector<int> AgentsOf(int side) const;
};

// Puts every agent in exactly one team, by `league.teams` or else by name. Errors are
// SettingErrors.
absl::StatusOr<Teams> MapTeams(const v1::Config& config, const EnvSpec& spec,
                               absl::Span<const PolicySpec> policies);

}  // namespace troupe
