// The configurations that come with Troupe, which a bare name stands for.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/files.h"

namespace troupe {

// Such as "spread_mappo", in order.
std::vector<std::string> ShippedConfigs();

// `given` itself, unless it is a bare name and there is no such file.
absl::StatusOr<Path> FindConfig(const Path& given);

}  // namespace troupe
