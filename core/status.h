// Early returns for absl::Status, and what a status means for the exit code.
#pragma once

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define TROUPE_RETURN_IF_ERROR(expression)                                \
  do {                                                                    \
    if (absl::Status troupe_status = (expression); !troupe_status.ok()) { \
      return troupe_status;                                               \
    }                                                                     \
  } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): the target may be a declaration.
#define TROUPE_JOIN_TOKENS(a, b) a##b
#define TROUPE_JOIN(a, b) TROUPE_JOIN_TOKENS(a, b)
#define TROUPE_ASSIGN_THROUGH(result, target, expression) \
  auto result = (expression);                             \
  if (!result.ok()) return std::move(result).status();    \
  target = *std::move(result)
#define TROUPE_ASSIGN_OR_RETURN(target, expression) \
  TROUPE_ASSIGN_THROUGH(TROUPE_JOIN(troupe_result_, __LINE__), target, expression)
// NOLINTEND(bugprone-macro-parentheses)

namespace troupe {

// Puts "`context`: " before an error's message.
inline absl::Status Annotate(const absl::Status& status, std::string_view context) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

template <typename... Parts>
absl::Status InvalidArgument(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUserMistake = 2;

inline int ExitCode(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return 0;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
    case absl::StatusCode::kPermissionDenied:
      return kExitUserMistake;
    default:
      return kExitFailure;
  }
}

}  // namespace troupe
