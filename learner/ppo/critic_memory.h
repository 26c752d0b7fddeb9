// A recurrent critic's state at every frame. Only the learner runs the critic, so it must keep that
// state itself, from round to round.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "learner/tensors/device_batch.h"
#include "learner/tensors/torch.h"
#include "learner/transitions.h"

namespace troupe {

// How state passes between a batch's frames. A frame has a sample for each of the critic's streams:
// one for the whole game, or one for each of a policy's agents.
struct Timeline {
  // `policy` is null for a global critic.
  Timeline(const Batch& batch, const DeviceBatch& tensors, const PolicySpec* policy);

  int64_t slots;
  int64_t lead_steps;
  int64_t steps;
  Tensor moves;              // [step][slot][stream][1]: 1 where the stream takes the frame in
  Tensor goes_on;            // [step][slot][1][1]: 0 where the episode ends
  std::vector<int> endings;  // the step of each, in the order of the batch's final frames
  Tensor ending_slots;
  // Frames that carry on from the previous batch, and those that they were there.
  Tensor carried_to;
  Tensor carried_from;
};

// From [frame][stream][size] before some frames to the same after them.
using Advance = absl::FunctionRef<Tensor(int64_t first_frame, const Tensor& states)>;

// Calls `advance` for each of the batch's frames, in order. `states` is [frame][stream][size], and
// gets the state before each. `earlier` is what it got for the previous batch.
void Recollect(const Timeline& timeline, const Tensor& earlier, Advance advance,
               const Tensor& states);

}  // namespace troupe
