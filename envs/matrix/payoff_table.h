// A game from its payoffs, as nested lists.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "envs/matrix/matrix_env.h"

namespace troupe::matrix {

// `payoffs` is JSON, as matrix.proto describes it. An error is a SettingError that names the entry.
absl::StatusOr<Game> ReadPayoffTable(std::string_view payoffs, int players);

}  // namespace troupe::matrix
