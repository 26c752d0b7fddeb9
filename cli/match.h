// A trained run's policies, and any others, seated for `eval` or `render`.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "envs/environment.h"
#include "play/policy.h"
#include "play/run_plan.h"

namespace troupe {

struct MatchArguments {
  Path run_directory;
  std::vector<std::string> overrides;  // of `env`
  std::vector<std::string> seats;      // each AGENTS=random or AGENTS=RUN_DIR
};

struct Match {
  static absl::StatusOr<Match> Load(const MatchArguments& arguments);

  // Fails if it no longer suits the policies. `config` is the plan's, or one made from that.
  MadeEnvironment MakeEnvironment(v1::EnvConfig config) const;

  RunPlan plan;
  LineUp line_up;
  std::vector<std::string> players;  // of each agent: a run directory, or "random"
  std::string weights_sha256;
};

}  // namespace troupe
