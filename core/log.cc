#include "core/log.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <string>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/status.h"

namespace troupe {
namespace {

std::string& LogName() {
  static auto* const name = new std::string;
  return *name;
}

}  // namespace

void SetLogName(std::string_view name) { LogName() = name; }

void WriteLog(LogLevel level, std::string_view message) {
  static constexpr std::array<std::string_view, 3> kLabels = {"", "warning: ", "error: "};
  // On a terminal the line replaces the progress bar, which then draws itself again below.
  std::string line = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
  if (!LogName().empty()) {
    absl::StrAppend(&line, absl::FormatTime("%F %T ", absl::Now(), absl::LocalTimeZone()),
                    LogName(), ": ");
  }
  absl::StrAppend(&line, kLabels.at(static_cast<size_t>(level)), message, "\n");
  std::fwrite(line.data(), 1, line.size(), stderr);
}

int ReportExit(const absl::Status& status) {
  if (!status.ok()) WriteLog(LogLevel::kError, status.message());
  return ExitCode(status);
}

}  // namespace troupe
