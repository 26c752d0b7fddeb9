// MAPPO and IPPO (Yu et al., 2022), which differ only in what the critic sees.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "learner/algorithm.h"

namespace troupe {

enum class CriticScope : uint8_t {
  kGlobal,  // one critic sees the whole game and values every agent
  kLocal,   // each policy has a critic that sees what the agent does
};

absl::StatusOr<std::unique_ptr<Algorithm>> MakePpo(const RunPlan& plan, CriticScope scope);

}  // namespace troupe
