#include "learner/algorithm.h"

#include "learner/off_policy/maddpg.h"
#include "learner/off_policy/q_learner.h"
#include "learner/ppo/ppo.h"
#include "play/algorithms.h"

namespace troupe {

absl::StatusOr<std::unique_ptr<Algorithm>> MakeAlgorithm(const RunPlan& plan) {
  switch (TraitsOf(plan.config.algorithm()).family) {
    case Family::kQLearning:
      return MakeQLearner(plan);
    case Family::kDeterministic:
      return MakeMaddpg(plan);
    default:
      return MakePpo(plan);
  }
}

}  // namespace troupe
