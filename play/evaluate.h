// Plays whole episodes, to score a line-up.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "core/trajectory.h"
#include "envs/environment.h"
#include "play/decider.h"
#include "play/policy.h"

namespace troupe {

struct Evaluation {
  int episodes = 1000;
  uint64_t seed = 1;  // its episodes are not those that training with this seed played
  Choice choice = Choice::kSampled;
  int slots = 64;  // the most to play side by side
};

// Each slot plays a fixed share of the episodes. Taking the first ones to finish would favour short
// episodes.
absl::StatusOr<Episodes> Evaluate(std::unique_ptr<Environment> env, const LineUp& line_up,
                                  const Evaluation& evaluation);

}  // namespace troupe
