// A minibatch that was drawn from the replay, as tensors.
#pragma once

#include <vector>

#include "learner/replay/draws.h"
#include "learner/tensors/table_tensors.h"
#include "learner/tensors/torch.h"

namespace troupe {

// Views of one flat tensor, so that a single copy brings in the next minibatch. They are as in
// DrawArrays.
struct Minibatch {
  // Of that tensor.
  static int64_t Words(const DrawShape& shape, int noise_rows);

  // `words` is float32, and may have a first dimension for several minibatches.
  Minibatch(const DrawShape& shape, int noise_rows, const Tensor& words);

  Tensor chain;
  Tensor next;
  Tensor ahead;
  Tensor present;
  Tensor reward;
  Tensor discount;
  Tensor weight;
  Tensor noise;  // [noise row][draw][agent]: uniform in (0, 1)
};

// The replay's frames and decisions, a tensor for each column.
struct Ring {
  std::vector<Tensor> frames;
  std::vector<Tensor> decisions;
};

// Some of a minibatch's draws, for one thread to take through a loss. A row is one transition of
// one draw, and rows are [span][draw].
struct Experience {
  // `all_errors` is [draw], or undefined if no errors are wanted.
  Experience(const RunPlan& plan, const Ring& ring, const Minibatch& minibatch,
             const Tensor& all_errors, int64_t first, int64_t count);

  // Raises each draw's error to the greatest of `errors`, which is [row][any].
  void NoteErrors(const Tensor& errors) const;

  int64_t span;
  int64_t reach;
  FrameTensors frames;  // [row]
  FrameTensors next_frames;
  DecisionTensors decisions;
  // For a recurrent network: [reach][draw] frames, the decisions at the first of them, and how far
  // along each row's next frame is, as [span][draw].
  FrameTensors chain;
  DecisionTensors first_decisions;
  Tensor ahead;
  // [row][agent]
  Tensor present;
  Tensor reward;
  Tensor discount;

  Tensor weight;  // [row][1]
  Tensor noise;   // [noise row][draw][agent]
  Tensor worst_errors;
};

}  // namespace troupe
