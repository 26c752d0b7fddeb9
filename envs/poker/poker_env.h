// Makes an Environment of the games in hand.h. They have no parameters.
#pragma once

#include <string_view>

#include "envs/environment.h"

namespace troupe::poker {

MadeEnvironment MakeKuhn(std::string_view name, std::string_view params);
MadeEnvironment MakeLeduc(std::string_view name, std::string_view params);

}  // namespace troupe::poker
