#include "learner/examiner.h"

#include <cmath>

#include "absl/time/clock.h"
#include "core/log.h"
#include "core/settings.h"
#include "core/status.h"
#include "play/stages.h"

namespace troupe {
namespace {

bool WasChosenAlike(const RunDirectory& best, const v1::EvaluationConfig& now) {
  const absl::StatusOr<v1::Config> config = ReadConfig(best.config());
  if (!config.ok()) return true;  // then its score, if it has one, is all that there is to go by
  v1::EvaluationConfig then = config->evaluation();
  then.set_interval_steps(now.interval_steps());
  then.set_gif(now.gif());
  const std::vector<std::string> changes = AllChanges(then, now);
  if (changes.empty()) return true;
  LogWarning("evaluation.", changes.front(), ", so the next evaluation will replace ",
             best.root().string());
  return false;
}

// An object, which may be empty.
Json StoredEvaluation(const RunDirectory& directory) {
  const Json summary = ReadJson(directory.summary());
  const auto found = summary.find("evaluation");
  return found != summary.end() && found->is_object() ? *found : Json::object();
}

}  // namespace

Examiner::Examiner(const RunPlan& plan, const RunDirectory& directory, const Algorithm& algorithm,
                   const Progress& progress, Evaluations& evaluations, Scoreboard& scoreboard,
                   Saver& saver)
    : plan_(plan),
      config_(plan.config.evaluation()),
      directory_(directory),
      algorithm_(algorithm),
      progress_(progress),
      evaluations_(evaluations),
      scoreboard_(scoreboard),
      saver_(saver) {}

absl::Status Examiner::Rewind() {
  if (config_.interval_steps() == 0) return TrimCsv(directory_.evaluations(), progress_.rounds);
  const int64_t env_steps = progress_.rounds * plan_.round_steps();
  if (progress_.rounds > 0 && WasChosenAlike(directory_.best(), config_)) {
    // The best outlives a crash, even if it came from training that was lost.
    Json best = StoredEvaluation(directory_.best());
    best_merit_ = Merit(best);
    if (best["env_steps"].is_number_unsigned())
      best_stage_ =
          StageOfWeights(plan_.config, best["env_steps"].get<int64_t>() / plan_.round_steps());
    Json stored = StoredEvaluation(directory_);
    if (stored["env_steps"].is_number() && stored["env_steps"] <= env_steps)
      latest_ = std::move(stored);
  }
  const bool owed = IsDue() && (latest_.is_null() || latest_["env_steps"] != env_steps);
  if (owed) awaited_.push_back(Take());
  return TrimCsv(directory_.evaluations(), progress_.rounds - (owed ? 1 : 0));
}

void Examiner::AfterUpdate(const std::function<bool()>& stop) {
  constexpr size_t kMostAwaited = 4;
  if (IsDue()) awaited_.push_back(Take());
  Gather(kMostAwaited, stop);
}

Snapshot Examiner::Take() const {
  return {{progress_, algorithm_.Save()}, algorithm_.Policies(), latest_};
}

bool Examiner::IsDue() const {
  if (config_.interval_steps() == 0) return false;
  const auto passed = [&](int64_t rounds) {
    return rounds * plan_.round_steps() / config_.interval_steps();
  };
  const int64_t rounds = progress_.rounds;
  return rounds == 0 || rounds >= plan_.total_rounds() || passed(rounds) > passed(rounds - 1);
}

bool Examiner::Gather(size_t may_remain, const std::function<bool()>& stop) {
  for (; opened_ < awaited_.size(); ++opened_) {
    const Snapshot& snapshot = awaited_[opened_];
    evaluations_.Open(
        Publication::Of(snapshot.policies, snapshot.checkpoint.progress.rounds, /*exploration=*/0));
  }
  absl::Time warn_at = absl::Now() + absl::Seconds(15);
  while (!awaited_.empty()) {
    const bool must_wait = awaited_.size() > may_remain && !stop();
    const int64_t rounds = awaited_.front().checkpoint.progress.rounds;
    if (std::optional<Evaluations::Result> result =
            evaluations_.Collect(rounds, absl::Milliseconds(must_wait ? 50 : 0))) {
      Record(std::move(awaited_.front()), *std::move(result));
      awaited_.pop_front();
      --opened_;
    } else if (!must_wait) {
      return false;
    } else if (absl::Now() >= warn_at) {
      LogInfo("waiting for actors to finish the evaluation at step ", rounds * plan_.round_steps());
      warn_at = absl::Now() + absl::Minutes(1);
    }
  }
  return true;
}

void Examiner::Record(Snapshot snapshot, Evaluations::Result result) {
  const Episodes& episodes = result.episodes;
  const auto* lengths = episodes.length().Row<float>(0);
  if (std::count(lengths, lengths + episodes.rows(),
                 static_cast<float>(config_.max_episode_steps())) > 0 &&
      !std::exchange(warned_of_cuts_, true)) {
    LogWarning("evaluation episodes are reaching evaluation.max_episode_steps, which is ",
               config_.max_episode_steps(), ", and are scored as far as that");
  }
  const Progress& then = snapshot.checkpoint.progress;
  const int64_t env_steps = then.rounds * plan_.round_steps();
  const Scores scores = Score(plan_.env, plan_.policies, episodes);
  scoreboard_.RecordEvaluation(then, scores);
  latest_ = {
      {"env_steps", env_steps}, {"episodes", scores.episodes}, {"return_std", scores.return_std}};
  for (const auto& [name, value] : ScoreColumns(scores)) latest_[name] = value;
  if (!result.gif.empty()) saver_.SaveGif(env_steps, std::move(result.gif));

  const int stage = StageOfWeights(plan_.config, then.rounds);
  // Of equals, the later has had more training.
  if (stage < best_stage_ || (stage == best_stage_ && Merit(latest_) < best_merit_)) return;
  best_stage_ = stage;
  best_merit_ = Merit(latest_);
  snapshot.evaluation = latest_;
  saver_.SaveBest(std::move(snapshot));
}

double Examiner::Merit(const Json& evaluation) const {
  const auto score = evaluation.find(config_.best_by());
  if (score == evaluation.end() || !score->is_number()) return NAN;
  return config_.lower_is_better() ? -score->get<double>() : score->get<double>();
}

}  // namespace troupe
