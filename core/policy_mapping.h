// Which agents share which policy.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/spaces.h"

namespace troupe {
namespace v1 {
class Config;
}

struct PolicySpec {
  std::string name;
  int group = 0;
  std::vector<int> agents;  // ascending; an agent's place here is its agent id

  int size() const { return static_cast<int>(agents.size()); }
};

// A policy's name goes into file names, CSV headers and metric labels, so it is kept plain.
bool IsPlainName(const std::string& name);

// The agents whose names match `pattern`, in which * and ? are wildcards. Fails if none does.
absl::StatusOr<std::vector<int>> MatchAgents(const std::string& pattern, const EnvSpec& spec);

// Those that match any of `patterns`, ascending. An error is a SettingError of `key`.
absl::StatusOr<std::vector<int>> MatchAgents(absl::Span<const std::string> patterns,
                                             const EnvSpec& spec, const std::string& key);

// Gives every agent exactly one policy, by `config.policies` or else by group. The policies are in
// the order of their first agents. Errors are SettingErrors.
absl::StatusOr<std::vector<PolicySpec>> MapPolicies(const v1::Config& config, const EnvSpec& spec);

}  // namespace troupe
