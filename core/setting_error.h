// Errors about one setting. They carry its key, so that whoever read the file can add the line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"

namespace troupe {

// `key` is a dotted path, such as "algorithm.epochs".
absl::Status SettingError(std::string_view key, std::string_view message);

template <typename... Parts>
absl::Status SettingError(std::string_view key, const Parts&... parts) {
  return SettingError(key, std::string_view(absl::StrCat(parts...)));
}

std::optional<std::string> SettingKey(const absl::Status& status);

std::string JoinKey(std::string_view section, std::string_view name);

// The candidate that `word` is most likely a slip for, if any is near.
std::optional<std::string> Nearest(std::string_view word, absl::Span<const std::string> candidates);

// `did you mean "epochs"?`, or else the whole list.
std::string Suggest(std::string_view word, absl::Span<const std::string> candidates);

}  // namespace troupe
