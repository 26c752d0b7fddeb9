// The actor service: plays the slots that the learner leases to it.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "core/files.h"

namespace troupe {

struct ActorOptions {
  std::string learner_address;
  std::string health_address;  // empty for none
  Path credentials;
  std::string metrics_address;
};

// Returns when training has finished, the learner refuses this actor, or the environment fails.
// While the learner cannot be reached, keeps trying.
absl::Status RunActor(const ActorOptions& options);

}  // namespace troupe
