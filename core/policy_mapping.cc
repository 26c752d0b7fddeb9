#include "core/policy_mapping.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "absl/strings/ascii.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "troupe/v1/config.pb.h"

namespace troupe {
namespace {

std::vector<PolicySpec> OnePerGroup(const EnvSpec& spec) {
  std::vector<PolicySpec> policies;
  for (int g = 0; g < std::ssize(spec.groups); ++g) {
    std::vector<int> agents(spec.groups[g].size());
    std::iota(agents.begin(), agents.end(), spec.first_agent(g));
    policies.push_back({.name = spec.groups[g].name, .group = g, .agents = agents});
  }
  return policies;
}

absl::StatusOr<PolicySpec> Match(const std::string& name, const v1::PolicyConfig& config,
                                 const EnvSpec& spec) {
  const std::string key = JoinKey("policies", name);
  if (!IsPlainName(name)) {
    return SettingError(key, "the policy name \"", name,
                        "\" must be a letter and then up to 63 letters, digits, _ or -");
  }
  PolicySpec policy{.name = name};
  TROUPE_ASSIGN_OR_RETURN(
      policy.agents,
      MatchAgents(std::vector(config.agents().begin(), config.agents().end()), spec, key));
  policy.group = spec.Locate(policy.agents.front()).group;
  if (spec.Locate(policy.agents.back()).group != policy.group) {
    return SettingError(key, spec.agent_name(policy.agents.front()), " and ",
                        spec.agent_name(policy.agents.back()), " cannot share the policy \"", name,
                        "\", because their observations or actions differ; give each its own");
  }
  return policy;
}

}  // namespace

bool IsPlainName(const std::string& name) {
  constexpr size_t kMaxLength = 64;
  return !name.empty() && name.size() <= kMaxLength && absl::ascii_isalpha(name[0]) &&
         std::ranges::all_of(name,
                             [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; });
}

absl::StatusOr<std::vector<int>> MatchAgents(const std::string& pattern, const EnvSpec& spec) {
  std::vector<std::string> names;
  std::vector<int> agents;
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    const std::string& name = names.emplace_back(spec.agent_name(agent));
    if (name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0) agents.push_back(agent);
  }
  if (!agents.empty()) return agents;
  return InvalidArgument("no agent matches \"", pattern, "\"; ", Suggest(pattern, names));
}

absl::StatusOr<std::vector<int>> MatchAgents(absl::Span<const std::string> patterns,
                                             const EnvSpec& spec, const std::string& key) {
  std::set<int> all;
  for (const std::string& pattern : patterns) {
    const absl::StatusOr<std::vector<int>> agents = MatchAgents(pattern, spec);
    if (!agents.ok()) return SettingError(key, agents.status().message());
    all.insert(agents->begin(), agents->end());
  }
  return std::vector(all.begin(), all.end());
}

absl::StatusOr<std::vector<PolicySpec>> MapPolicies(const v1::Config& config, const EnvSpec& spec) {
  if (config.policies().empty()) return OnePerGroup(spec);

  std::vector<PolicySpec> policies;
  std::vector<std::string> owners(spec.agent_count());
  const std::map<std::string, v1::PolicyConfig> sorted(config.policies().begin(),
                                                       config.policies().end());
  for (const auto& [name, settings] : sorted) {
    TROUPE_ASSIGN_OR_RETURN(policies.emplace_back(), Match(name, settings, spec));
    for (const int agent : policies.back().agents) {
      if (!owners[agent].empty()) {
        return SettingError(JoinKey("policies", name), spec.agent_name(agent), " is in both \"",
                            owners[agent], "\" and \"", name, "\"; give it one policy");
      }
      owners[agent] = name;
    }
  }
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    if (owners[agent].empty()) {
      return SettingError("policies", spec.agent_name(agent),
                          " has no policy; add it to one under \"policies\"");
    }
  }
  std::ranges::sort(policies, {}, [](const PolicySpec& policy) { return policy.agents.front(); });
  return policies;
}

}  // namespace troupe
