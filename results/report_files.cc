#include "results/report_files.h"

#include <report_css.h>
#include <report_html.h>
#include <report_js.h>

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace troupe {
namespace {

std::string_view Text(absl::Span<const unsigned char> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void AppendCell(std::string* line, const Json& value) {
  if (!value.is_string()) {
    if (const std::string text = ToText(value); text != "null") *line += text;
    return;
  }
  // A spreadsheet would run a cell that starts with one of these.
  const auto& text = value.get_ref<const std::string&>();
  const bool formula = text.find_first_of("=+-@\t\r\n") == text.find_first_not_of(' ');
  absl::StrAppend(line, formula ? "\"'" : "\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

using AddRow = absl::FunctionRef<void(const std::vector<Json>&)>;

// Each row starts with its task, its source and its variant.
std::string Table(std::string_view header, const Json& report,
                  absl::FunctionRef<void(const Json&, const AddRow&)> rows_of) {
  std::string text = absl::StrCat("task,source,variant,", header, "\n");
  for (const Json& section : report["sections"]) {
    for (const Json& variant : section["variants"]) {
      const std::string start = absl::StrJoin(
          std::vector{section["name"], section["source"], variant["label"]}, ",", AppendCell);
      rows_of(variant, [&](const std::vector<Json>& cells) {
        absl::StrAppend(&text, start, ",", absl::StrJoin(cells, ",", AppendCell), "\n");
      });
    }
  }
  return text;
}

}  // namespace

std::string ReportPage(const Json& report) {
  // With no "<" in the data, nothing in it can end its element.
  const std::string data = absl::StrReplaceAll(ToText(report), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(
      Text(kReportHtml),
      {{"@style@", Text(kReportCss)}, {"@script@", Text(kReportJs)}, {"@data@", data}});
}

std::string ScoresCsv(const Json& report) {
  return Table("runs,statistic,value,low,high", report, [](const Json& variant, const AddRow& add) {
    for (const auto& [name, estimate] : variant["aggregates"].items())
      add({variant["run_count"], name, estimate["value"], estimate["low"], estimate["high"]});
  });
}

std::string RunsCsv(const Json& report) {
  return Table("run,seed,finished,env_steps,wall_seconds,score", report,
               [](const Json& variant, const AddRow& add) {
                 for (const Json& run : variant["runs"])
                   add({run["run"], run["seed"], run["finished"], run["env_steps"],
                        run["wall_seconds"], run["score"]});
               });
}

std::string CurvesCsv(const Json& report) {
  return Table("axis,at,value,low,high", report, [](const Json& variant, const AddRow& add) {
    for (const auto& [axis, points] : variant["curves"].items()) {
      for (const Json& point : points) add({axis, point[0], point[1], point[2], point[3]});
    }
  });
}

}  // namespace troupe
