// How a cluster's learner finds out what the user's environment is, without having to run it.
#pragma once

#include "absl/status/statusor.h"
#include "cli/learner_launch.h"
#include "core/spaces.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// Stands in for the learner until an actor has made the environment and described it. Actors then
// connect again, to the real one. `links.address` gets the port, if any would do.
absl::StatusOr<EnvSpec> AskAnActor(const v1::EnvConfig& env, LearnerLinks& links);

}  // namespace troupe
