#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "cli/commands.h"
#include "core/document.h"
#include "core/log.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "results/report.h"
#include "results/report_files.h"

namespace troupe {
namespace {

// One that cannot be read is left out with a note, unless all are.
absl::StatusOr<std::vector<RunRecord>> ReadRuns(const ReportArguments& arguments,
                                                std::vector<std::string>& notes) {
  TROUPE_ASSIGN_OR_RETURN(const std::vector<Path> paths, FindRuns(arguments.places));
  std::vector<RunRecord> runs;
  absl::Status first_error;
  for (const Path& path : paths) {
    absl::StatusOr<RunRecord> run = ReadRunRecord(path, arguments.metric);
    first_error.Update(run.status());
    if (!run.ok()) {
      const std::string_view message = run.status().message();
      notes.push_back(absl::StrCat(
          path.string(), " is left out: ", message.substr(0, message.find("; choose from"))));
      continue;
    }
    if (arguments.training) run->evaluation = {};
    runs.push_back(*std::move(run));
  }
  if (runs.empty()) return first_error;
  return runs;
}

absl::Status Ignore(const std::string& key, std::vector<RunRecord>& runs) {
  std::set<std::string> others;
  size_t erased = 0;
  for (RunRecord& run : runs) {
    erased += std::erase_if(run.settings, [&](const auto& setting) {
      others.insert(setting.first);
      return (NormalizeKey(setting.first) + ".").starts_with(NormalizeKey(key) + ".");
    });
  }
  if (erased > 0) return absl::OkStatus();
  return InvalidArgument("no run is told apart by \"", key, "\"; ",
                         Suggest(key, std::vector(others.begin(), others.end())));
}

absl::Status ReadRange(const std::string& text, absl::Span<const ComparedTask> tasks,
                       std::map<std::string, ScoreRange>& ranges) {
  const size_t equals = text.rfind('=');
  const std::vector<std::string> ends = absl::StrSplit(text.substr(equals + 1), ',');
  ScoreRange range;
  if (equals == std::string::npos || ends.size() != 2 || !absl::SimpleAtod(ends[0], &range.low) ||
      !absl::SimpleAtod(ends[1], &range.high) || !std::isfinite(range.high - range.low) ||
      range.low >= range.high) {
    return InvalidArgument(
        "expected TASK=LOW,HIGH with LOW below HIGH, such as mpe/simple_spread=-26,-7.5");
  }
  const std::string task = text.substr(0, equals);
  std::vector<std::string> labels(tasks.size());
  std::ranges::transform(tasks, labels.begin(), &ComparedTask::label);
  if (std::ranges::count(labels, task) == 0)
    return InvalidArgument("there is no task \"", task, "\"; ", Suggest(task, labels));
  ranges[task] = range;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Json> ReportCommand(const ReportArguments& arguments) {
  const Path& output = arguments.output;
  if (!absl::EqualsIgnoreCase(output.extension().string(), ".html"))
    return InvalidArgument("--output must end in .html");
  std::vector<std::string> notes;
  TROUPE_ASSIGN_OR_RETURN(std::vector<RunRecord> runs, ReadRuns(arguments, notes));
  for (const std::string& key : arguments.ignored)
    TROUPE_RETURN_IF_ERROR(Annotate(Ignore(key, runs), "--ignore"));
  const std::vector<ComparedTask> tasks = Compare(std::move(runs), notes);
  if (tasks.empty()) return absl::NotFoundError("no run has a score yet");
  Scoring scoring{.lower_is_better = arguments.lower_is_better};
  for (const std::string& range : arguments.ranges)
    TROUPE_RETURN_IF_ERROR(Annotate(ReadRange(range, tasks, scoring.ranges), "--range " + range));

  Json report = {{"metric", arguments.metric}, {"sections", Summarize(tasks, scoring, notes)}};
  report["notes"] = notes;
  for (const std::string& note : notes) LogWarning(Printable(note));
  if (output.has_parent_path()) TROUPE_RETURN_IF_ERROR(MakeDirectories(output.parent_path()));
  const auto beside = [&](const char* ending) { return Path(output).replace_extension(ending); };
  for (const auto& [path, contents] : std::vector<std::pair<Path, std::string>>{
           {output, ReportPage(report)},
           {beside(".scores.csv"), ScoresCsv(report)},
           {beside(".runs.csv"), RunsCsv(report)},
           {beside(".curves.csv"), CurvesCsv(report)},
           {beside(".marl-eval.json"), ToText(ToMarlEval(tasks, arguments.metric)) + "\n"}}) {
    TROUPE_RETURN_IF_ERROR(ReplaceFile(path, contents));
    report["files"].push_back(path.string());
  }
  return report;
}

std::string DescribeReport(const Json& result) {
  std::string text;
  for (const Json& section : result["sections"]) {
    absl::StrAppendFormat(&text, "%s: final %s (%s)\n%5s %10s  %-24s %s\n",
                          section["name"].get<std::string>(), result["metric"].get<std::string>(),
                          section["source"].get<std::string>(), "runs", "IQM", "95% interval",
                          "variant");
    for (const Json& variant : section["variants"]) {
      const Json& iqm = variant["aggregates"]["iqm"];
      const auto low = iqm["low"].get<double>();
      absl::StrAppendFormat(&text, "%5d %10.4g  %-24s %s%s\n", variant["run_count"].get<int>(),
                            iqm["value"].get<double>(),
                            std::isnan(low)
                                ? "needs more seeds"
                                : absl::StrFormat("%.4g to %.4g", low, iqm["high"].get<double>()),
                            variant["label"].get<std::string>(),
                            variant["finished"].get<bool>() ? "" : " (unfinished)");
    }
    text += "\n";
  }
  return absl::StrCat(text, "Wrote ", result["files"][0].get<std::string>(),
                      ", with its numbers as CSV and JSON beside it\n");
}

}  // namespace troupe
