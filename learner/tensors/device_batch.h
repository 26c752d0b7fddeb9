// A batch as tensors on the learner's device.
#pragma once

#include <cstdint>

#include "learner/tensors/table_tensors.h"
#include "learner/tensors/torch.h"
#include "learner/transitions.h"

namespace troupe {

// Transitions, as float32 [row][agent] but for the last.
struct LinkTensors {
  Tensor closed;      // 1 where a transition starts
  Tensor bootstraps;  // 1 where more could have been earned after it
  Tensor continues;   // 1 where the agent's next transition follows on
  Tensor reward;
  Tensor next_frame;  // int64
};

// Decisions and links have a row for each step of each slot, and those steps' frames come first.
struct DeviceBatch {
  // Starts the uploads, and does not wait for them. `plan` must outlive this.
  DeviceBatch(const RunPlan& plan, const Batch& batch, at::Device device);

  int64_t slots;
  FrameTensors frames;
  DecisionTensors decisions;
  LinkTensors links;
};

}  // namespace troupe
