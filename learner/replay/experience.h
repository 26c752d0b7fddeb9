// What was drawn from the replay, as tensors.
#pragma once

#include <vector>

#include "learner/tensors/table_tensors.h"
#include "learner/tensors/torch.h"

namespace troupe {

// As DrawArrays, with the draws of many minibatches end to end.
struct Drawn {
  Tensor chain;
  Tensor next;
  Tensor ahead;
  Tensor present;
  Tensor reward;
  Tensor discount;
  Tensor weight;
  Tensor noise;  // [draw][agent][any]: uniform in (0, 1)

  // Starts the uploads, and does not wait for them.
  Drawn To(at::Device device) const;
};

// The replay's frames and decisions, a tensor for each column.
struct Ring {
  std::vector<Tensor> frames;
  std::vector<Tensor> decisions;
};

// Some draws, for one thread. A row is one transition of one draw, and rows are [draw][span].
struct Experience {
  Experience(const RunPlan& plan, const Ring& ring, const Drawn& drawn, int64_t first,
             int64_t count);

  // [row][agent]: 1 for those who act at the next frame, or would have but for a time limit.
  Tensor ActingNext() const {
    return discount.sign().clamp_min_(next_frames.active().to(at::kFloat));
  }

  FrameTensors frames;  // [row]
  FrameTensors next_frames;
  DecisionTensors decisions;
  // [row][agent]
  Tensor present;
  Tensor reward;
  Tensor discount;
  // `present`, less the bias of priorities, and such that a sum over a minibatch is a mean.
  Tensor weights;
  Tensor noise;

  // For a recurrent network: [draw][reach] frames, the decisions at each draw's first, and how far
  // along them each row's next frame is, as [draw][span].
  FrameTensors chain;
  DecisionTensors first_decisions;
  Tensor ahead;
};

}  // namespace troupe
