// Each task's rules are in the file of its name, and its parameters in vmas.proto.
#pragma once

#include <string_view>

#include "envs/environment.h"

namespace troupe::vmas {

MadeEnvironment MakeNavigation(std::string_view name, std::string_view params);
MadeEnvironment MakeFlocking(std::string_view name, std::string_view params);
MadeEnvironment MakeGiveWay(std::string_view name, std::string_view params);

}  // namespace troupe::vmas
