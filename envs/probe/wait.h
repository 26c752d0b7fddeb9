// Stands in for a slow simulator, to size and test a cluster without using its CPUs.
//
// One agent sees a number in [-1, 1], and earns 1 for saying whether it is positive.
#pragma once

#include <string_view>

#include "envs/environment.h"

namespace troupe::probe {

MadeEnvironment MakeWait(std::string_view name, std::string_view params);

}  // namespace troupe::probe
