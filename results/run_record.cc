#include "results/run_record.h"

#include <algorithm>
#include <set>

#include "core/monitor_settings.h"
#include "core/run_directory.h"
#include "core/setting_error.h"
#include "core/settings.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/stored_run.h"
#include "results/changes.h"

namespace troupe {
namespace {

constexpr size_t kMaxRuns = 10'000;

// Returns whether the folder has any run. `visited` remembers that by real path, so links cannot
// loop.
absl::StatusOr<bool> Search(const Path& folder, std::map<Path, bool>& visited,
                            std::vector<Path>& runs) {
  std::error_code error;
  const auto [entry, fresh] = visited.try_emplace(std::filesystem::canonical(folder, error));
  bool& any = entry->second;
  if (!fresh) return any;
  if (Exists(RunDirectory(folder).marker())) {
    if (runs.size() == kMaxRuns)
      return InvalidArgument("a report is limited to ", kMaxRuns, " runs");
    runs.push_back(folder);
    return any = true;
  }
  std::set<Path> inner;
  for (const auto& child : std::filesystem::directory_iterator(folder, error)) {
    if (child.is_directory(error)) inner.insert(child.path());
  }
  for (const Path& path : inner) {
    TROUPE_ASSIGN_OR_RETURN(const bool found, Search(path, visited, runs));
    any |= found;
  }
  return any;
}

void Flatten(const std::string& key, const Json& value, FlatSettings& flat) {
  if (value.is_object()) {
    for (const auto& [name, child] : value.items()) Flatten(JoinKey(key, name), child, flat);
  } else {
    flat[key] = value.is_string() ? value.get<std::string>() : ToText(value);
  }
}

bool BearsOnCurves(std::string_view key) {
  if (key == "evaluation.greedy" || key == "evaluation.max_episode_steps" || key == "env.state" ||
      key == "env.masks")
    return true;
  return key != "seed" && key != "algorithm.name" && key != "algorithm.replay.save" &&
         std::ranges::none_of(std::array{"env.", "evaluation.", "checkpoint."},
                              [&](const char* section) { return key.starts_with(section); });
}

Json PayoffsOf(const RunDirectory& directory) {
  const Json standings = ReadJson(directory.standings());
  try {
    if (standings.at("shown").size() < 2) return {};
    Json payoffs = {{"table", standings.at("table")}};
    for (const size_t place : standings.at("shown"))
      payoffs["members"].push_back(standings.at("members").at(place));
    return payoffs;
  } catch (const Json::exception&) {
    return {};  // it has no league, or no standings yet
  }
}

}  // namespace

absl::StatusOr<std::vector<Path>> FindRuns(absl::Span<const Path> places) {
  std::vector<Path> runs;
  std::map<Path, bool> visited;
  for (const Path& place : places) {
    std::error_code error;
    if (!std::filesystem::is_directory(place, error))
      return absl::NotFoundError("there is no folder " + place.string());
    TROUPE_ASSIGN_OR_RETURN(const bool any, Search(place, visited, runs));
    if (!any) return absl::NotFoundError("there is no run directory in " + place.string());
  }
  return runs;
}

absl::StatusOr<RunRecord> ReadRunRecord(const Path& run, std::string_view metric) {
  const RunDirectory directory(run);
  TROUPE_RETURN_IF_ERROR(directory.CheckIsRun());
  // Through the schema, so that a run from an earlier release has the settings that came later.
  TROUPE_ASSIGN_OR_RETURN(v1::Config config, ReadConfig(directory.config()));
  *config.mutable_monitor() = BearingOnTraining(config.monitor());
  Json settings = SettingsToJson(config);

  RunRecord record{.name = Tidy(run),
                   .seed = config.seed(),
                   .env = config.env().name(),
                   .algorithm = settings["algorithm"]["name"]};
  // And the parameters that came later.
  if (FamilyOf(record.env) == nullptr) {
    if (const MadeEnvironment env = MakeEnvironment(config.env()); env.ok())
      settings["env"]["params"] = Json::parse((*env)->spec().params);
  }
  Flatten("", settings["env"]["params"], record.params);
  if (config.env().changes_size() > 0)
    Flatten("changes", settings["env"]["changes"], record.params);

  Flatten("", settings, record.settings);
  std::erase_if(record.settings, [](const auto& entry) { return !BearsOnCurves(entry.first); });

  if (const Json spec = ReadJson(directory.env_spec()); spec.contains("version"))
    record.env_version = ToText(spec["version"]);
  TROUPE_ASSIGN_OR_RETURN(record.changes, ReadChanges(directory));
  record.payoffs = PayoffsOf(directory);
  const Json summary = ReadJson(directory.summary());
  record.finished = SaysFinished(summary, config.total_steps());
  // Its total_steps may have been lowered since, to less than it had already had.
  if (SaysFinished(summary, config.total_steps() +
                                int64_t{config.rollout().envs()} * config.rollout().length()))
    record.settings["total_steps"] = ToText(summary["env_steps"]);
  // Either log may lack the column.
  const absl::StatusOr<Curve> training = ReadCurve(directory.metrics(), metric, !record.finished);
  const absl::StatusOr<Curve> evaluation =
      ReadCurve(directory.evaluations(), metric, !record.finished);
  for (const absl::Status& status : {training.status(), evaluation.status()}) {
    if (!status.ok() && !absl::IsNotFound(status)) return status;
  }
  record.training = training.value_or(Curve());
  if (config.evaluation().interval_steps() > 0 && evaluation.ok() && !evaluation->empty() &&
      evaluation->env_steps.front() == 0)
    record.evaluation = *evaluation;
  if (!record.training.empty() || !record.evaluation.empty()) return record;
  return training.ok() ? absl::NotFoundError(absl::StrCat(record.name, " has no ", metric, " yet"))
                       : training.status();
}

}  // namespace troupe
