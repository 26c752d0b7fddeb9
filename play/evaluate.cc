#include "play/evaluate.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/random.h"
#include "core/status.h"
#include "core/trajectory_check.h"
#include "play/rollout.h"

namespace troupe {

absl::StatusOr<Episodes> Evaluate(std::unique_ptr<Environment> env, const LineUp& line_up,
                                  const Evaluation& evaluation) {
  constexpr int kMaxSlots = 64;
  constexpr int kRoundLength = 8;
  std::vector<int> slots(std::min(evaluation.episodes, kMaxSlots));
  std::iota(slots.begin(), slots.end(), 0);
  std::vector<int> owed(slots.size());
  for (int episode = 0; episode < evaluation.episodes; ++episode) ++owed[episode % slots.size()];

  Rollout rollout(std::move(env), RandomStream(evaluation.seed, RandomUse::kEvaluation).Bits(),
                  kRoundLength, evaluation.choice);
  Trajectory trajectory(rollout.spec());
  Episodes finished(rollout.spec());
  for (int64_t round = 0; finished.rows() < evaluation.episodes; ++round) {
    TROUPE_RETURN_IF_ERROR(rollout.Play(round, slots, line_up, trajectory));
    TROUPE_RETURN_IF_ERROR(CheckTrajectory(rollout.spec(), trajectory));
    for (int64_t episode = 0; episode < trajectory.episodes.rows(); ++episode) {
      if (owed[trajectory.endings[episode].lane]-- > 0)
        finished.AppendRows(trajectory.episodes, episode);
    }
  }
  return finished;
}

}  // namespace troupe
