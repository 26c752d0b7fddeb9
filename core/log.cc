#include "core/log.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/json.h"
#include "core/status.h"

namespace troupe {
namespace {

std::string& LogName() {
  static auto* const name = new std::string;
  return *name;
}

}  // namespace

void SetLogName(std::string_view name) { LogName() = name; }

bool LogIsJson() {
  const char* format = std::getenv("TROUPE_LOG");
  return format != nullptr && absl::EqualsIgnoreCase(format, "json");
}

void WriteLog(LogLevel level, std::string_view message) {
  static constexpr std::array<std::string_view, 3> kLevels = {"info", "warning", "error"};
  const std::string_view label = kLevels.at(static_cast<size_t>(level));
  const std::string time = absl::FormatTime("%FT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  // On a terminal the line replaces the progress bar, which then draws itself again below.
  std::string line = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
  if (LogIsJson()) {
    line = ToText({{"time", time},
                   {"level", label},
                   {"service", LogName().empty() ? "troupe" : LogName()},
                   {"message", message}});
  } else if (!LogName().empty()) {
    absl::StrAppend(&line, time, " ", LogName(), " ", label, ": ", message);
  } else {
    absl::StrAppend(&line, level == LogLevel::kInfo ? "" : absl::StrCat(label, ": "), message);
  }
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

std::string Printable(std::string_view text) {
  constexpr size_t kMaxBytes = size_t{16} << 10;
  std::string shown(text.substr(0, kMaxBytes));
  std::ranges::replace_if(shown, [](char c) { return absl::ascii_iscntrl(c) && c != '\n'; }, ' ');
  return shown;
}

int ReportExit(const absl::Status& status) {
  if (!status.ok()) WriteLog(LogLevel::kError, status.message());
  return ExitCode(status);
}

}  // namespace troupe
