// MAPPO and IPPO (Yu et al., 2022), which differ only in what the critic sees, and COMA, which
// differs in the advantage.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "learner/algorithm.h"

namespace troupe {

absl::StatusOr<std::unique_ptr<Algorithm>> MakePpo(const RunPlan& plan);

}  // namespace troupe
