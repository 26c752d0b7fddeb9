// What a VMAS task looks like.
#pragma once

#include "envs/picture.h"
#include "envs/vmas/task.h"

namespace troupe::vmas {

// A goal is a ring of its agent's colour, and a scripted disc is dark.
Picture DrawScene(const Setup& setup, const Scene& scene, int size);

}  // namespace troupe::vmas
