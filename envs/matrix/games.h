// The matrix games. Their payoffs are in games.cc, and their parameters in matrix.proto.
#pragma once

#include <string_view>

#include "envs/environment.h"

namespace troupe::matrix {

MadeEnvironment MakeTable(std::string_view name, std::string_view params);
MadeEnvironment MakeCoordination(std::string_view name, std::string_view params);
MadeEnvironment MakeMatchingPennies(std::string_view name, std::string_view params);
MadeEnvironment MakeRockPaperScissors(std::string_view name, std::string_view params);
MadeEnvironment MakeClimbing(std::string_view name, std::string_view params);
MadeEnvironment MakePenalty(std::string_view name, std::string_view params);
MadeEnvironment MakeLazyAgent(std::string_view name, std::string_view params);
MadeEnvironment MakeContributions(std::string_view name, std::string_view params);

}  // namespace troupe::matrix
