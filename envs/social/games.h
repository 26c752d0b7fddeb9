// The social dilemmas. docs/dilemmas.md has their rules.
#pragma once

#include <string_view>

#include "envs/environment.h"

namespace troupe::social {

MadeEnvironment MakePrisonersDilemma(std::string_view name, std::string_view params);
MadeEnvironment MakeCoinGame(std::string_view name, std::string_view params);
MadeEnvironment MakeNegotiation(std::string_view name, std::string_view params);
MadeEnvironment MakeCommonsHarvest(std::string_view name, std::string_view params);

}  // namespace troupe::social
