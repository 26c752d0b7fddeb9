#include "core/setting_error.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_join.h"

namespace troupe {
namespace {

constexpr std::string_view kKeyPayload = "troupe/setting";

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : a) {
    size_t diagonal = costs[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t swapped = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(costs[j], std::min({swapped, costs[j] + 1, costs[j - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

absl::Status SettingError(std::string_view key, std::string_view message) {
  absl::Status status = absl::InvalidArgumentError(message);
  status.SetPayload(kKeyPayload, absl::Cord(key));
  return status;
}

std::optional<std::string> SettingKey(const absl::Status& status) {
  const std::optional<absl::Cord> key = status.GetPayload(kKeyPayload);
  if (!key) return std::nullopt;
  return std::string(*key);
}

std::string JoinKey(std::string_view section, std::string_view name) {
  return section.empty() ? std::string(name) : absl::StrCat(section, ".", name);
}

std::optional<std::string> Nearest(std::string_view word,
                                   absl::Span<const std::string> candidates) {
  const std::string typed = absl::AsciiStrToLower(word);
  std::optional<std::string> nearest;
  size_t least = typed.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    const std::string name = absl::AsciiStrToLower(candidate);
    size_t distance = EditDistance(typed, name);
    // "lambda" is near "gae_lambda", and "simple_spread_v3" near "mpe/simple_spread".
    const std::string_view stem = std::string_view(name).substr(name.find('/') + 1);
    if (std::min(typed.size(), stem.size()) >= 4 &&
        (name.find(typed) != std::string::npos || typed.find(stem) != std::string::npos)) {
      distance = std::min<size_t>(distance, 2);
    }
    if (distance < least && distance < std::max(typed.size(), name.size())) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string Suggest(std::string_view word, absl::Span<const std::string> candidates) {
  if (const std::optional<std::string> nearest = Nearest(word, candidates)) {
    return absl::StrCat("did you mean \"", *nearest, "\"?");
  }
  return absl::StrCat("choose from ", absl::StrJoin(candidates, ", "));
}

}  // namespace troupe
