// Makes an Environment of a Scenario.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/status.h"
#include "envs/environment.h"
#include "envs/mpe/scenario.h"
#include "envs/params.h"
#include "troupe/v1/mpe.pb.h"

namespace troupe::mpe {

// Discrete moves are none, -x, +x, -y and +y, and an agent that also speaks adds 5 times its word.
// A continuous action is a strength in [0, 1] for each move, and then for each word.
std::unique_ptr<Environment> MakeParticleEnv(std::string_view name, std::string resolved_params,
                                             const v1::MpeParams& common,
                                             std::unique_ptr<Scenario> scenario);

// For a scenario that is constructed from its own `Params` messages, if it has any.
template <typename ScenarioType, typename... Params>
MadeEnvironment Make(std::string_view name, std::string_view params, Params... own) {
  v1::MpeParams common;
  TROUPE_ASSIGN_OR_RETURN(std::string resolved, BindParams(params, {&own..., &common}));
  return MakeParticleEnv(name, std::move(resolved), common, std::make_unique<ScenarioType>(own...));
}

}  // namespace troupe::mpe
