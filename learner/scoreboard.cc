#include "learner/scoreboard.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"

namespace troupe {
namespace {

constexpr size_t kMaxEpisodeBytes = size_t{512} << 20;

// A row for every round at first. Each time that the run has doubled in length the gap doubles too,
// so the file stays small and the rows of different seeds still line up.
int64_t RowInterval(int64_t rounds) {
  constexpr uint64_t kRowsPerDoubling = 8192;
  return static_cast<int64_t>(std::bit_floor(std::max<uint64_t>(1, rounds / kRowsPerDoubling)));
}

}  // namespace

Scoreboard::Scoreboard(const RunPlan& plan, const RunDirectory& directory, const Progress& restored,
                       const std::string& device, Metrics& metrics)
    : plan_(plan),
      metrics_(metrics),
      env_steps_(metrics.Counter("learner_env_steps_total",
                                 "Env steps learnt from since the learner started.")),
      run_steps_(metrics.Gauge("learner_run_env_steps",
                               "Env steps in the whole run, which a crash sets back.")),
      episodes_(metrics.Gauge("learner_run_episodes", "Episodes finished in the whole run.")),
      progress_(metrics.Gauge("learner_progress_ratio", "The share of total_steps that is done.")),
      returns_(
          metrics.Gauges("learner_return", "A policy's mean return over the last 1,000 episodes.")),
      episode_metrics_(metrics.Gauges("learner_episode_metric",
                                      "An environment's metric over the last 1,000 episodes.")),
      evaluation_returns_(metrics.Gauges("learner_evaluation_return",
                                         "A policy's mean return in the latest evaluation.")),
      waiting_(metrics.Counter("learner_waiting_seconds_total",
                               "Time between updates, waiting for actors.")),
      preparing_(metrics.Counter(
          "learner_preparing_seconds_total",
          "Time putting rounds together and uploading them, which overlaps updates.")),
      updating_(metrics.Counter("learner_updating_seconds_total", "Time in updates.")),
      csv_(directory.metrics()),
      evaluations_(directory.evaluations()),
      episode_log_(directory.episodes(), kMaxEpisodeBytes),
      events_(directory, restored.rounds * plan.round_steps()),
      last_row_rounds_(restored.rounds),
      last_row_seconds_(restored.wall_seconds) {
  status_.set_run(directory.name());
  status_.set_env(plan.env.name);
  status_.set_device(device);
  status_.set_slots(plan.config.rollout().envs());
  status_.set_final_steps(plan.total_rounds() * plan.round_steps());
  Show(restored);
}

void Scoreboard::Record(const Progress& progress, const RoundResult& result) {
  const double waiting = absl::ToDoubleSeconds(result.waiting);
  const double preparing = absl::ToDoubleSeconds(result.preparing);
  const double updating = absl::ToDoubleSeconds(result.updating);
  env_steps_.Increment(static_cast<double>(plan_.round_steps()));
  waiting_.Increment(waiting);
  preparing_.Increment(preparing);
  updating_.Increment(updating);
  recent_.Add(waiting + updating, {static_cast<double>(plan_.round_steps()), preparing, updating});

  const absl::Span<const Measurement> measurements = result.measurements;
  for (size_t i = 0; i < measurements.size(); ++i) {
    const auto& [quantity, network, value] = measurements[i];
    if (i == measured_.size()) {
      measured_.push_back(
          &metrics_.Gauges(absl::StrCat("learner_", quantity.name), std::string(quantity.help))
               .Add({{"network", network}}));
    }
    measured_[i]->Set(value);
  }
  if (plan_.config.monitor().record()) WriteEpisodes(progress.rounds, result.signals);
  const Scores scores = Show(progress);
  if (progress.rounds % RowInterval(progress.rounds) == 0 ||
      progress.rounds == plan_.total_rounds()) {
    WriteRow(progress, scores, measurements);
  }
}

void Scoreboard::RecordEvaluation(const Progress& then, const Scores& scores) {
  for (const auto& [policy, value] : scores.policy_returns)
    evaluation_returns_.Add({{"policy", policy}}).Set(value);
  {
    const std::scoped_lock lock(mutex_);
    status_.set_evaluation_return(scores.return_mean);
  }
  NamedValues figures = ScoreColumns(scores);
  figures.insert(figures.begin() + 1, {"return_std", scores.return_std});
  Log(then, figures, evaluations_, "evaluation/");
}

void Scoreboard::Flush() {
  csv_.Flush();
  evaluations_.Flush();
  episode_log_.Flush();
  events_.Flush();
}

v1::GetStatusResponse Scoreboard::Status() const {
  const std::scoped_lock lock(mutex_);
  v1::GetStatusResponse status = status_;
  const double idle = absl::ToDoubleSeconds(absl::Now() - shown_at_);
  const double rounds_missed =
      idle * status.steps_per_second() / static_cast<double>(plan_.round_steps());
  status.set_seconds_since_update(idle);
  status.set_stalled(status.steps_per_second() > 0 ? idle > 15 && rounds_missed > 5 : idle > 60);
  return status;
}

Scores Scoreboard::Show(const Progress& progress) {
  Scores scores = Score(plan_.env, plan_.policies, progress.recent);
  const auto [steps, preparing, updating] = recent_.rates();
  const std::scoped_lock lock(mutex_);
  shown_at_ = absl::Now();
  v1::GetStatusResponse& status = status_;
  status.set_steps_per_second(steps);
  status.set_preparing_share(preparing);
  status.set_updating_share(updating);
  status.set_rounds(progress.rounds);
  status.set_env_steps(progress.rounds * plan_.round_steps());

  status.set_wall_seconds(progress.wall_seconds);
  if (std::exchange(standings_, progress.standings) != progress.standings)
    *status.mutable_standings() = *progress.standings;
  if (scores.episodes > 0) {
    status.set_return_mean(scores.return_mean);
    for (const auto& [policy, value] : scores.policy_returns) {
      (*status.mutable_policy_returns())[policy] = value;
      returns_.Add({{"policy", policy}}).Set(value);
    }
    for (const auto& [metric, value] : scores.metrics)
      episode_metrics_.Add({{"metric", metric}}).Set(value);
  }
  const auto env_steps = static_cast<double>(status.env_steps());
  run_steps_.Set(env_steps);
  episodes_.Set(static_cast<double>(progress.episodes));
  progress_.Set(env_steps / static_cast<double>(status.final_steps()));

  return scores;
}

void Scoreboard::WriteEpisodes(int64_t rounds, const v1::ReportRequest& signals) {
  std::string header = "rounds,env_steps,episode,unsettled";
  for (const v1::Signal& signal : signals.signals()) absl::StrAppend(&header, ",", signal.name());
  std::string rows;
  for (int i = 0; i < signals.episodes_size(); ++i) {
    absl::StrAppend(&rows, rounds, ",", signals.env_steps(i), ",", signals.episodes(i),
                    signals.unsettled() ? ",1" : ",0");
    for (const v1::Signal& signal : signals.signals()) {
      rows += ',';
      if (!std::isnan(signal.values(i))) absl::StrAppendFormat(&rows, "%.9g", signal.values(i));
    }
    rows += '\n';
  }
  if (!rows.empty()) episode_log_.Append(header + "\n", std::move(rows));
}

void Scoreboard::WriteRow(const Progress& progress, const Scores& scores,
                          absl::Span<const Measurement> measurements) {
  const int64_t rounds = progress.rounds - std::exchange(last_row_rounds_, progress.rounds);
  const double seconds =
      progress.wall_seconds - std::exchange(last_row_seconds_, progress.wall_seconds);
  NamedValues figures = ScoreColumns(scores);
  figures.insert(figures.begin(),
                 {"steps_per_second", static_cast<double>(rounds * plan_.round_steps()) / seconds});
  for (const auto& [quantity, network, value] : measurements)
    figures.emplace_back(absl::StrCat(quantity.name, "/", network), value);
  Log(progress, figures, csv_, "");
}

void Scoreboard::Log(const Progress& progress, const NamedValues& figures, CsvLog& csv,
                     std::string_view tag_prefix) {
  const int64_t env_steps = progress.rounds * plan_.round_steps();
  NamedValues row = {{"rounds", progress.rounds},
                     {"env_steps", env_steps},
                     {"episodes", progress.episodes},
                     {"wall_seconds", progress.wall_seconds}};
  row.insert(row.end(), figures.begin(), figures.end());
  csv.AppendNumbers(row);
  events_.Append(env_steps, tag_prefix, figures);
}

}  // namespace troupe
