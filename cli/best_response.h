// `eval --best-response`: a lower bound on exploitability, for a game with no tree.
#pragma once

#include <cstdint>
#include <string>

#include "cli/tournament.h"
#include "core/json.h"

namespace troupe {

// Trains every team, for `steps` in all and from the run's latest policies, against the run's
// player as it is. Then measures what each gains by that.
absl::StatusOr<Json> TryBestResponse(Tournament& tournament, int64_t steps);

std::string DescribeBestResponse(const Json& result);

}  // namespace troupe
