// A run's environment as `env.changes` alter it. Stage 0 has `env.params`, and stage n has had n
// changes.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "envs/environment.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

int StageOfRound(const v1::Config& config, int64_t round);

// That weights were last trained in, after that many rounds, and so are evaluated in.
inline int StageOfWeights(const v1::Config& config, int64_t rounds) {
  return StageOfRound(config, rounds - 1);
}

// With that stage's parameters, and no changes.
v1::EnvConfig AtStage(v1::EnvConfig env, int stage);

// Fails unless it has the agents, the spaces and the metrics of `first`, which is stage 0's.
MadeEnvironment MakeStage(const v1::EnvConfig& env, int stage, const EnvSpec& first);

// Makes every later stage once, so that a mistake shows before training. Errors are SettingErrors.
absl::Status CheckStages(v1::EnvConfig env, const EnvSpec& first);

}  // namespace troupe
