#include "play/evaluate.h"

#include <numeric>

#include "absl/time/clock.h"
#include "core/log.h"
#include "core/status.h"
#include "core/trajectory_check.h"
#include "envs/registry.h"

namespace troupe {

Evaluation Evaluation::Periodic(const v1::Config& config) {
  // So that `troupe eval` does not score the best checkpoint on the episodes that chose it.
  constexpr uint64_t kSeedOffset = 1'000'000;
  const v1::EvaluationConfig& settings = config.evaluation();
  Evaluation evaluation{.episodes = settings.episodes(),
                        .seed = kSeedOffset + config.seed(),
                        .choice = settings.greedy() ? Choice::kGreedy : Choice::kSampled,
                        .max_episode_steps = settings.max_episode_steps()};
  evaluation.FitTo(config);
  return evaluation;
}

void Evaluation::FitTo(const v1::Config& config) {
  if (FamilyOf(config.env().name()) != nullptr)
    most_slots = std::min(most_slots, config.rollout().envs());
}

Rollout EvaluationRollout(std::unique_ptr<Environment> env, uint64_t seed, Choice choice) {
  return {std::move(env), RandomStream(seed, RandomUse::kEvaluation).Bits(), /*length=*/1,
          Recording(), choice};
}

Evaluator::Evaluator(std::unique_ptr<Environment> env, const Evaluation& evaluation)
    : evaluation_(evaluation),
      rollout_(EvaluationRollout(std::move(env), evaluation.seed, evaluation.choice)) {
  rollout_.LimitEpisodes(evaluation.max_episode_steps);
}

absl::StatusOr<Episodes> Evaluator::Play(const Programme& programme, int first, int count,
                                         const std::function<bool()>& abandon) {
  std::vector<int> slots(count);
  std::iota(slots.begin(), slots.end(), first);
  const auto start = [&](int lane) {
    return evaluation_.FirstEpisode(first + lane) - evaluation_.FirstEpisode(first);
  };
  std::vector<int> played(count);
  Trajectory step(rollout_.spec());
  Episodes episodes(rollout_.spec());
  episodes.Resize(start(count));

  constexpr absl::Duration kLineInterval = absl::Seconds(10);
  absl::Time next_line = absl::Now() + kLineInterval;
  for (int64_t time = 0, finished = 0; finished < episodes.rows(); ++time) {
    TROUPE_RETURN_IF_ERROR(rollout_.Play(time, slots, programme, step, {.abandon = abandon}));
    TROUPE_RETURN_IF_ERROR(CheckTrajectory(rollout_.spec(), step));
    for (int64_t ended = 0; ended < step.episodes.rows(); ++ended) {
      const int lane = step.endings[ended].lane;
      const int row = start(lane) + played[lane];
      if (step.ending(0, lane) == Ending::kAbandoned || row == start(lane + 1)) continue;
      episodes.CopyRows(row, step.episodes, ended);
      ++played[lane];
      ++finished;
    }
    if (absl::Now() >= next_line) {
      LogInfo("evaluated ", finished, " of ", episodes.rows(), " episodes");
      next_line = absl::Now() + kLineInterval;
    }
  }
  return episodes;
}

absl::StatusOr<Episodes> Evaluate(std::unique_ptr<Environment> env, const Programme& programme,
                                  const Evaluation& evaluation) {
  return Evaluator(std::move(env), evaluation).Play(programme, 0, evaluation.slots());
}

}  // namespace troupe
