// The scripted players of Commons Harvest. They see the whole map.
#pragma once

#include "core/random.h"
#include "envs/social/commons.h"
#include "envs/social/social_env.h"

namespace troupe::social {

// Each walks to the nearest apple that it wants. Defectors want any, and the others only spare
// ones. kDefectAndZap zaps whoever is in reach, and kTitForTat those whose last apple was not
// spare.
int ScriptedAction(const Commons& commons, Script script, int player, RandomStream& random);

}  // namespace troupe::social
