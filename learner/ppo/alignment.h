// Advantage Alignment (Duque et al., 2025). For each agent, in the two forms:
//
//   discounted     A*(t) = A(t) + beta gamma (sum over k < t of discount^(t - k) A(k)) B(t)
//   running mean   A*(t) = A(t) + beta (mean over k < t of A(k)) B(t)
//
// where k and t count the agent's decisions in an episode, and B is the sum of the others'
// advantages.
#pragma once

#include <cstdint>

#include "learner/tensors/device_batch.h"
#include "learner/tensors/torch.h"
#include "learner/transitions.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

class Alignment {
 public:
  // What an update needs that does not depend on the weights.
  struct Lesson {
    LinkTensors links;
    // int64 [row][agent]: the row of the agent's transition that is under way, so that in a game of
    // turns B is of the transitions that my action falls within. With none, one past the last row.
    Tensor under_way;
    Tensor lead_rows;   // int64 [2][lead decision]: its row here, and in the previous batch
    Tensor carries_on;  // [slot][1]: 0 where the slot restarted after the lead steps
    int64_t lead_steps = 0;
  };

  // `config` must outlive it.
  explicit Alignment(const v1::AlgorithmConfig& config) : config_(config) {}

  static Lesson Prepare(const Batch& batch, const LinkTensors& links);

  // Both are [row][agent], and mean nothing where no transition starts. Once for each batch, in
  // order.
  Tensor Align(const Lesson& lesson, const Tensor& advantages);

 private:
  // B. An open decision keeps what has closed so far, for the batch in which it closes itself.
  Tensor SumOthers(const Lesson& lesson, const Tensor& advantages);
  // For each decision, the sum of the `terms` of those before it in its episode, each of which
  // fades by `discount` with every decision. `terms` and the result are [row][agent][term].
  Tensor SumPast(const Lesson& lesson, const Tensor& terms, double discount);

  const v1::AlgorithmConfig& config_;
  // [slot][agent][term], after the latest batch. No checkpoint needs it: a resume restarts all
  // slots.
  Tensor carried_;
  Tensor others_;  // B, of the latest batch
};

}  // namespace troupe
