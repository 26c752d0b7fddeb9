// Environments in shared libraries, behind the C boundary of troupe/plugin.h.
#pragma once

#include "envs/environment.h"
#include "troupe/v1/env_config.pb.h"

namespace troupe {

// The library runs in this process, and is never unloaded.
MadeEnvironment LoadPlugin(const v1::EnvConfig& config);

}  // namespace troupe
