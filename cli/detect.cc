#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "cli/commands.h"
#include "core/change.h"
#include "core/document.h"
#include "core/log.h"
#include "core/monitor_settings.h"
#include "core/settings.h"
#include "core/status.h"
#include "monitor/watch.h"
#include "play/run_plan.h"
#include "results/series.h"

namespace troupe {
namespace {

// `base` is a run's own, or empty.
absl::StatusOr<v1::MonitorConfig> SettingsOf(const DetectArguments& arguments, Json base) {
  const bool of_run = !base.empty();
  base.erase("response");
  base["beside"] = Json::array();
  TROUPE_ASSIGN_OR_RETURN(Document document, Document::Parse(ToYaml(base), "the settings"));
  for (const std::string& assignment : arguments.overrides)
    TROUPE_RETURN_IF_ERROR(document.Override(absl::StripPrefix(assignment, "monitor.")));
  if (!arguments.detector.empty())
    TROUPE_RETURN_IF_ERROR(document.Override("detector=" + arguments.detector));
  v1::MonitorConfig config;
  TROUPE_RETURN_IF_ERROR(document.Locate(BindSettings(document.root(), "", {&config})));
  TROUPE_RETURN_IF_ERROR(CheckMonitor(config, ""));
  const bool cusum = config.detector() == v1::DETECTOR_NAME_CUSUM;
  for (const std::string& assignment : arguments.overrides) {
    const std::string key = NormalizeKey(absl::StripPrefix(assignment, "monitor."));
    if (!key.starts_with(cusum ? "cusum" : "ppr") && !key.starts_with("detector") &&
        !(of_run && key.starts_with("signals")))
      return InvalidArgument("argument \"", assignment, "\" has no effect on ",
                             NameOf(config.detector()), " here");
  }
  return config;
}

absl::StatusOr<Sheet> ReadSheet(const Path& path) {
  TROUPE_ASSIGN_OR_RETURN(std::string text,
                          ReadFile(path == "-" ? "/dev/stdin" : path, Sheet::kMaxBytes));
  return Sheet::Parse(std::move(text), path == "-" ? "standard input" : path.string());
}

Json NoAlarms(const v1::MonitorConfig& config) {
  return {{"detector", NameOf(config.detector())},
          {"length", 0},
          {"alarms", Json::array()},
          {"details", Json::array()}};
}

// Returns its details.
Json& AddAlarm(const v1::Alarm& alarm, Json& result) {
  const Json change = ChangeToJson(alarm);
  Json details = {{"index", alarm.raised().episode()},
                  {"onset", alarm.has_shift() ? Json(alarm.onset().episode()) : Json()}};
  for (const char* key : {"signal", "before", "after", "deviations"}) details[key] = change[key];
  result["alarms"].push_back(alarm.raised().episode());
  return result["details"].emplace_back(std::move(details));
}

absl::StatusOr<Json> DetectInSeries(const DetectArguments& arguments) {
  TROUPE_ASSIGN_OR_RETURN(const v1::MonitorConfig config, SettingsOf(arguments, Json::object()));
  if (!arguments.direction.empty() && config.detector() != v1::DETECTOR_NAME_CUSUM)
    return InvalidArgument(NameOf(config.detector()),
                           " always looks both ways; remove --direction");
  TROUPE_ASSIGN_OR_RETURN(const Sheet sheet, ReadSheet(arguments.source));
  TROUPE_ASSIGN_OR_RETURN(const Series series, ReadSeries(sheet, arguments.column));
  if (series.empty_cells > 0)
    LogWarning("indices do not count the ", series.empty_cells, " rows that have no value");
  if (config.detector() == v1::DETECTOR_NAME_CUSUM && LooksSmoothed(series.values))
    LogWarning(
        "the values look smoothed, which raises false alarms; give each episode's own if you have "
        "them");

  const std::map<std::string, Direction> directions = {{"", DirectionOf(series.column)},
                                                       {"fall", Direction::kFall},
                                                       {"rise", Direction::kRise},
                                                       {"either", Direction::kEither}};
  v1::DetectorState state;
  const std::unique_ptr<Detector> detector =
      MakeDetector(config.detector(), config, directions.at(arguments.direction), state);
  Json result = NoAlarms(config);
  result["length"] = series.values.size();
  result["column"] = series.column;
  result["threshold"] = detector->threshold();
  const std::string signal = std::ranges::all_of(series.column, absl::ascii_isdigit)
                                 ? "column " + series.column
                                 : series.column;
  std::vector<double> statistics;
  int64_t first_tested = INT64_MAX;
  for (int64_t i = 0; i < std::ssize(series.values); ++i) {
    const Sample sample = {.value = series.values[i], .episode = i};
    if (detector->Observe(sample))
      AddAlarm(AlarmOf(*detector, config.detector(), signal, sample), result)["line"] =
          series.lines[i];
    if (!std::isnan(detector->statistic())) first_tested = std::min(first_tested, i);
    if (arguments.statistics) statistics.push_back(detector->statistic());
    detector->EndRound();
  }
  if (first_tested == INT64_MAX) {
    LogWarning("the series ends before ", NameOf(config.detector()),
               " has learnt enough of it to test anything");
  } else if (first_tested > arguments.change_at.value_or(std::ssize(series.values) / 4)) {
    LogWarning("the first ", first_tested,
               " values are only learnt from, so a change among them is missed or misplaced");
  }
  if (arguments.statistics) result["statistics"] = statistics;
  return result;
}

// Gives `take` the reports that the monitor got.
absl::Status ForEachReport(const Sheet& sheet,
                           absl::FunctionRef<void(const v1::ReportRequest&)> take) {
  constexpr std::array<std::string_view, 4> kCounts = {"rounds", "env_steps", "episode",
                                                       "unsettled"};
  const absl::Span<const std::string> columns = sheet.columns();
  if (!std::ranges::equal(columns.subspan(0, kCounts.size()), kCounts))
    return InvalidArgument(sheet.name(), " does not start with the columns ",
                           absl::StrJoin(kCounts, ", "));
  v1::ReportRequest blank;
  for (const std::string& name : columns.subspan(kCounts.size()))
    blank.add_signals()->set_name(name);
  v1::ReportRequest report = blank;
  TROUPE_RETURN_IF_ERROR(
      sheet.ForEachRow([&](int64_t /*line*/, absl::Span<const std::string> cells) {
        std::array<int64_t, kCounts.size()> counts{};
        for (size_t i = 0; i < counts.size(); ++i) {
          if (!absl::SimpleAtoi(cells[i], &counts.at(i)))
            return InvalidArgument(columns[i], " is not a whole number");
        }
        const auto [rounds, env_steps, episode, unsettled] = counts;
        if (rounds != report.round()) take(std::exchange(report, blank));
        report.set_round(rounds);
        report.set_unsettled(unsettled != 0);
        report.add_env_steps(env_steps);
        report.add_episodes(episode);
        for (size_t i = counts.size(); v1::Signal& signal : *report.mutable_signals()) {
          float value = NAN;
          if (const std::string& cell = cells[i++];
              !cell.empty() && !(absl::SimpleAtof(cell, &value) && std::isfinite(value)))
            return InvalidArgument(signal.name(), " is not a number");
          signal.add_values(value);
        }
        return absl::OkStatus();
      }));
  take(report);
  return absl::OkStatus();
}

absl::StatusOr<Json> DetectInRun(const DetectArguments& arguments) {
  const RunDirectory run(arguments.source);
  TROUPE_RETURN_IF_ERROR(run.CheckIsRun());
  if (!arguments.column.empty() || !arguments.direction.empty() || arguments.statistics)
    return InvalidArgument("--column, --direction and --statistics are for one series; name ",
                           run.episodes().string(), " in place of the folder");
  if (!Exists(run.episodes()))
    return absl::NotFoundError(run.root().string() +
                               " has no episodes.csv; train with monitor.record=true");
  TROUPE_ASSIGN_OR_RETURN(const v1::Config stored, ReadConfig(run.config()));
  TROUPE_ASSIGN_OR_RETURN(const v1::MonitorConfig config,
                          SettingsOf(arguments, SettingsToJson(stored.monitor())));
  TROUPE_ASSIGN_OR_RETURN(const Sheet sheet, ReadSheet(run.episodes()));
  if (config.signals().empty())
    return InvalidArgument("no signal is watched; name some, as in 'signals=[return]'");
  Watch watch(config, "");
  Json result = NoAlarms(config);
  TROUPE_RETURN_IF_ERROR(ForEachReport(sheet, [&](const v1::ReportRequest& report) {
    const v1::ReportResponse response = watch.Observe(report, absl::UnixEpoch());
    for (const v1::Alarm& alarm : response.changes())
      AddAlarm(alarm, result)["env_steps"] = alarm.raised().env_steps();
    if (!report.episodes().empty()) result["length"] = *report.episodes().rbegin() + 1;
  }));
  return result;
}

// The three figures of PPR's paper.
Json ScoreAlarms(const std::vector<int64_t>& alarms, int64_t change_at) {
  const auto first = std::ranges::lower_bound(alarms, change_at);
  const bool found = first != alarms.end();
  return {{"delay", found ? Json(*first - change_at) : Json()},
          {"pre_shift", first - alarms.begin()},
          {"excess", found ? alarms.end() - first - 1 : 0}};
}

}  // namespace

absl::StatusOr<Json> DetectCommand(const DetectArguments& arguments) {
  std::error_code missing;
  const bool of_run = std::filesystem::is_directory(arguments.source, missing);
  TROUPE_ASSIGN_OR_RETURN(Json result, of_run ? DetectInRun(arguments) : DetectInSeries(arguments));
  if (!arguments.change_at) return result;
  if (*arguments.change_at >= result["length"])
    return InvalidArgument("--change-at is past the end, as there are ", ToText(result["length"]),
                           of_run ? " episodes" : " values");
  result.update(ScoreAlarms(result["alarms"], *arguments.change_at));
  return result;
}

std::string DescribeDetection(const Json& result) {
  const Json& details = result["details"];
  std::string text = absl::StrFormat(
      "%s raised %d alarm%s in %d %s\n", result["detector"].get<std::string>(), details.size(),
      details.size() == 1 ? "" : "s", result["length"].get<int64_t>(),
      result.contains("column") ? "values of column " + Printable(ToText(result["column"]))
                                : "episodes");
  if (!details.empty()) absl::StrAppendFormat(&text, "\n%10s %10s\n", "at", "began at");
  for (const Json& alarm : details)
    absl::StrAppendFormat(&text, "%10d %10s  %s\n", alarm["index"].get<int64_t>(),
                          alarm["onset"].is_null() ? "?" : ToText(alarm["onset"]),
                          Printable(DescribeShift(alarm)));
  if (!result.contains("delay")) return text;
  return absl::StrFormat("%s\n%-20s %s\n%-20s %d\n%-20s %d\n", text, "delay",
                         result["delay"].is_null() ? "missed" : ToText(result["delay"]),
                         "pre-shift alarms", result["pre_shift"].get<int64_t>(), "excess alarms",
                         result["excess"].get<int64_t>());
}

}  // namespace troupe
