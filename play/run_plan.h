// A configuration that has been checked against its environment.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/files.h"
#include "core/policy_mapping.h"
#include "core/spaces.h"
#include "core/teams.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

class Document;

struct RunPlan {
  v1::Config config;  // with the environment's defaults filled in
  EnvSpec env;
  std::vector<PolicySpec> policies;
  Teams teams;

  int64_t round_steps() const {
    return int64_t{config.rollout().envs()} * config.rollout().length();
  }
  int64_t total_rounds() const {
    return (config.total_steps() + round_steps() - 1) / round_steps();
  }

  double ShareDone(int64_t rounds) const {
    return static_cast<double>(rounds) / static_cast<double>(total_rounds());
  }

  // Every setting, as YAML that reads back as this plan.
  std::string ResolvedYaml() const;
};

// Finds out what an environment is, and may fill in its settings.
using Describer = std::function<absl::StatusOr<EnvSpec>(v1::EnvConfig&)>;

// By making it on this machine, in the working directory unless the settings name another.
absl::StatusOr<EnvSpec> DescribeHere(v1::EnvConfig& config);

// With the algorithm's defaults, but not yet checked against the environment.
absl::StatusOr<v1::Config> BindConfig(const Document& document);
absl::StatusOr<v1::Config> ReadConfig(const Path& path);

// Errors name the file, the line and the fix.
absl::StatusOr<RunPlan> PlanRun(const Document& document, const Describer& describe = DescribeHere);

// `overrides` are of the form "dotted.key=value".
absl::StatusOr<RunPlan> LoadRunPlan(const Path& path, absl::Span<const std::string> overrides = {},
                                    const Describer& describe = DescribeHere);

}  // namespace troupe
