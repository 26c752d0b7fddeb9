// A trained run's policies, and any others, seated for `eval` or `render`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "envs/environment.h"
#include "play/player.h"
#include "play/policy.h"
#include "play/run_plan.h"

namespace troupe {

struct MatchArguments {
  std::string run;                     // RUN_DIR, or RUN_DIR@SELECTION
  std::vector<std::string> overrides;  // of `env`
  std::vector<std::string> seats;      // each AGENTS=PLAYER
};

struct Match {
  static absl::StatusOr<Match> Load(const MatchArguments& arguments);

  // Fails if it no longer suits the policies. `config` is the plan's, or one made from that.
  MadeEnvironment MakeEnvironment(v1::EnvConfig config) const;

  // Any that the user names. A script's file is found from the working directory.
  absl::StatusOr<Player> Find(const std::string& source) const;

  const Player& own() const { return *players.front(); }

  RunPlan plan;
  v1::EnvConfig home;                                  // of scripts in Python
  std::vector<std::shared_ptr<const Player>> players;  // the run's first
  std::vector<const Player*> seated;                   // [agent]
  Programme programme;
  std::string weights_sha256;  // of the run's latest policies
};

}  // namespace troupe
