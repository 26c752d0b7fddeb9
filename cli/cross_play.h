// The table of `eval --against` and `eval --cross`.
#pragma once

#include <string>

#include "absl/types/span.h"
#include "cli/tournament.h"
#include "core/json.h"

namespace troupe {

// A cell's row plays the first team, and its column the others. Those `against` meet only the run,
// and those in `cross` each other too.
absl::StatusOr<Json> CrossPlay(Tournament& tournament, absl::Span<const std::string> against,
                               absl::Span<const std::string> cross);

std::string DescribeCrossPlay(const Json& table);

}  // namespace troupe
