#include "play/evaluate.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "core/log.h"
#include "core/random.h"
#include "core/status.h"
#include "core/trajectory_check.h"
#include "play/rollout.h"

namespace troupe {

absl::StatusOr<Episodes> Evaluate(std::unique_ptr<Environment> env, const LineUp& line_up,
                                  const Evaluation& evaluation) {
  constexpr int kRoundLength = 8;
  std::vector<int> slots(std::min(evaluation.episodes, evaluation.slots));
  std::iota(slots.begin(), slots.end(), 0);
  std::vector<int> owed(slots.size());
  for (int episode = 0; episode < evaluation.episodes; ++episode) ++owed[episode % slots.size()];

  Rollout rollout(std::move(env), RandomStream(evaluation.seed, RandomUse::kEvaluation).Bits(),
                  kRoundLength, Recording(), evaluation.choice);
  Trajectory trajectory(rollout.spec());
  Episodes finished(rollout.spec());
  constexpr absl::Duration kLineInterval = absl::Seconds(10);
  absl::Time next_line = absl::Now() + kLineInterval;
  for (int64_t round = 0; finished.rows() < evaluation.episodes; ++round) {
    TROUPE_RETURN_IF_ERROR(rollout.Play(round, slots, line_up, trajectory));
    TROUPE_RETURN_IF_ERROR(CheckTrajectory(rollout.spec(), trajectory));
    for (int64_t episode = 0; episode < trajectory.episodes.rows(); ++episode) {
      const auto [step, lane] = trajectory.endings[episode];
      if (trajectory.ending(step, lane) != Ending::kAbandoned && owed[lane]-- > 0)
        finished.AppendRows(trajectory.episodes, episode);
    }
    if (absl::Now() >= next_line) {
      LogInfo("played ", finished.rows(), " of ", evaluation.episodes, " episodes");
      next_line = absl::Now() + kLineInterval;
    }
  }
  return finished;
}

}  // namespace troupe
