// Which agents share which policy.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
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

// Gives every agent exactly one policy, by `config.policies` or else by group. The policies are in
// the order of their first agents. Errors are SettingErrors.
absl::StatusOr<std::vector<PolicySpec>> MapPolicies(const v1::Config& config, const EnvSpec& spec);

}  // namespace troupe
