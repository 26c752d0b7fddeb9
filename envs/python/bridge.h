// PettingZoo and Gymnasium environments, stepped by worker processes of the user's own Python.
#pragma once

#include "envs/environment.h"
#include "troupe/v1/env_config.pb.h"

namespace troupe {

// A worker that fails is started again alone, and its episodes end as Ending::kAbandoned. Errors
// have the user's traceback where there is one.
MadeEnvironment MakePythonEnvironment(const v1::EnvConfig& config);

// Sets `state`, `masks` and `metrics` as in `spec`, so that no later start has to play to find
// them.
void RecordFindings(const EnvSpec& spec, v1::EnvConfig& config);

}  // namespace troupe
