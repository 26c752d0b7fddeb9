// Takes one learner's slots out of a batch.
#pragma once

#include "learner/transitions.h"

namespace troupe {

// Makes `part` the batch that `count` slots from `first` would have closed by themselves, but that
// it has the lead steps of the whole, and no episodes or probes.
void Slice(const Batch& whole, int first, int count, Batch& part);

}  // namespace troupe
