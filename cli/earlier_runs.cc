#include "cli/earlier_runs.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/monitor_settings.h"
#include "core/settings.h"
#include "core/status.h"
#include "play/run_plan.h"

namespace troupe {
namespace {

std::string Identity(const v1::Config& config) { return ToText(SettingsToJson(config)); }

// Leaves what decides the outcome: not where it runs, nor what is recorded.
v1::Config WithoutLogistics(v1::Config config) {
  config.clear_actors();
  config.clear_device();
  config.clear_learner();
  config.clear_checkpoint();
  *config.mutable_monitor() = BearingOnTraining(config.monitor());
  v1::EvaluationConfig evaluation;
  evaluation.set_greedy(config.evaluation().greedy());
  evaluation.set_max_episode_steps(config.evaluation().max_episode_steps());
  *config.mutable_evaluation() = evaluation;
  config.mutable_algorithm()->mutable_replay()->clear_save();
  v1::EnvConfig env;
  env.set_name(config.env().name());
  env.set_params(config.env().params());
  *env.mutable_changes() = config.env().changes();
  *config.mutable_env() = env;
  return config;
}

}  // namespace

bool WasAskedFor(const RunDirectory& run, const v1::Config& config) {
  const absl::StatusOr<v1::Config> request = ReadConfig(RequestOf(run));
  return request.ok() && Identity(*request) == Identity(config);
}

absl::Status CheckSameExperiment(const RunDirectory& run, const v1::Config& config) {
  if (!Exists(run.weights())) return absl::OkStatus();
  TROUPE_ASSIGN_OR_RETURN(v1::Config before,
                          ReadConfig(Exists(RequestOf(run)) ? RequestOf(run) : run.config()));
  before.set_total_steps(std::max(before.total_steps(), config.total_steps()));
  const std::vector<std::string> changes =
      AllChanges(WithoutLogistics(before), WithoutLogistics(config));
  if (changes.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("it holds a run with other settings: ", absl::StrJoin(changes, "; "),
                   ". Change them back, or choose another --output"));
}

EarlierRuns::EarlierRuns(const Path& output) {
  std::error_code ignored;
  for (const auto& variant : std::filesystem::directory_iterator(output, ignored)) {
    for (const auto& entry : std::filesystem::directory_iterator(variant, ignored)) {
      const RunDirectory run(entry.path());
      if (!Exists(run.weights())) continue;
      if (const absl::StatusOr<v1::Config> request = ReadConfig(RequestOf(run)); request.ok())
        runs_.emplace(Identity(*request), run);
    }
  }
}

RunDirectory EarlierRuns::Take(const v1::Config& config, const RunDirectory& named) {
  const auto same = runs_.extract(Identity(config));
  return same.empty() || WasAskedFor(named, config) ? named : same.mapped();
}

}  // namespace troupe
