#include "learner/algorithm.h"

#include "learner/ppo/ppo.h"

namespace troupe {

absl::StatusOr<std::unique_ptr<Algorithm>> MakeAlgorithm(const RunPlan& plan) {
  switch (plan.config.algorithm().name()) {
    case v1::ALGORITHM_NAME_MAPPO:

    case v1::ALGORITHM_NAME_IPPO:
      return MakePpo(plan);
    default:
      return absl::InvalidArgumentError("algorithm.name is required");
  }
}

}  // namespace troupe
