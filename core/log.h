// Lines on standard error. Thread-safe, and usable beside LibTorch, whose macros clash with
// absl/log.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace troupe {

enum class LogLevel : uint8_t { kInfo, kWarning, kError };

// Makes this a service, whose every line has its name, the time and a level. Call it before
// starting threads.
void SetLogName(std::string_view name);

// Whether each line is a JSON object, as TROUPE_LOG=json asks.
bool LogIsJson();

void WriteLog(LogLevel level, std::string_view message);

template <typename... Parts>
void LogInfo(const Parts&... parts) {
  WriteLog(LogLevel::kInfo, absl::StrCat(parts...));
}

template <typename... Parts>
void LogWarning(const Parts&... parts) {
  WriteLog(LogLevel::kWarning, absl::StrCat(parts...));
}

// A peer's text, such as a traceback, with its lines but no other control characters, and not too
// long.
std::string Printable(std::string_view text);

// Logs `status` if it is an error, and returns the process's exit code for it.
int ReportExit(const absl::Status& status);

}  // namespace troupe
