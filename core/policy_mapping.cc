#include "core/policy_mapping.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "absl/strings/ascii.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "troupe/v1/config.pb.h"

namespace troupe {
namespace {

// Names go into file contents, CSV headers and metric labels, so they are kept plain.
bool IsPlainName(const std::string& name) {
  constexpr size_t kMaxLength = 64;
  return !name.empty() && name.size() <= kMaxLength && absl::ascii_isalpha(name[0]) &&
         std::ranges::all_of(name,
                             [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; });
}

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
  std::vector<std::string> names;
  names.reserve(spec.agent_count());
  for (int agent = 0; agent < spec.agent_count(); ++agent) names.push_back(spec.agent_name(agent));

  PolicySpec policy{.name = name};
  for (const std::string& pattern : config.agents()) {
    const size_t before = policy.agents.size();
    for (int agent = 0; agent < std::ssize(names); ++agent) {
      if (fnmatch(pattern.c_str(), names[agent].c_str(), 0) == 0) policy.agents.push_back(agent);
    }
    if (policy.agents.size() == before) {
      return SettingError(key, "no agent matches \"", pattern, "\"; ", Suggest(pattern, names));
    }
  }
  std::ranges::sort(policy.agents);
  policy.agents.erase(std::ranges::unique(policy.agents).begin(), policy.agents.end());
  policy.group = spec.Locate(policy.agents.front()).group;
  if (spec.Locate(policy.agents.back()).group != policy.group) {
    return SettingError(key, names[policy.agents.front()], " and ", names[policy.agents.back()],
                        " cannot share the policy \"", name,
                        "\", because their observations or actions differ; give each its own");
  }
  return policy;
}

}  // namespace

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
