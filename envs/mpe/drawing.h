// What a particle world looks like.
#pragma once

#include "envs/mpe/scenario.h"
#include "envs/picture.h"

namespace troupe::mpe {

// Rivals wear their team's colour, and partners each their own. A goal has a ring, and a speaker
// has a row of dots, one for each word.
Picture DrawScene(const Setup& setup, const Scene& scene, int size);

}  // namespace troupe::mpe
