// The other run that a run starts from.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/run_directory.h"
#include "play/run_plan.h"

namespace troupe {

struct InitialWeights {
  RunDirectory source;
  // Whether its critics mean what this run's would, if their shapes agree.
  bool alike = false;
  // For each of this run's policies, the source's that played its first agent, or else has its
  // name.
  std::vector<std::string> donors;
};

// Of `initial_weights`. Fails unless that is a run with a checkpoint, and a donor that fits each
// policy.
absl::StatusOr<InitialWeights> FindInitialWeights(const RunPlan& plan);

}  // namespace troupe
