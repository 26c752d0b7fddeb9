// What gradient steps need of some draws from the replay, made ready so that they do little else.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "learner/tensors/torch.h"

namespace troupe {

// The first dimension of every tensor is the draws, each taking the same number of its entries. A
// learner leaves undefined those that it has no use for.
struct Lesson {
  // Some values' targets. Both are [row][any].
  struct Aim {
    Tensor targets;
    Tensor weights;  // 0 where there is no transition
  };

  // Each is [row * agents + agent id][any], but for the aim.
  struct OfPolicy {
    Tensor inputs;    // for a recurrent network, of the whole chain
    Tensor memories;  // before each draw's first row
    Tensor actions;
    Tensor perturbation;  // added to the policy's logits, to sample a legal action by their maximum
    Aim aim;
  };

  // From the parts' draws, in order.
  static Lesson Join(absl::Span<const Lesson> parts);

  int64_t draws() const { return errors.size(0); }
  // Shares this lesson's memory.
  Lesson Part(int64_t first, int64_t count) const;
  // Overwrites this lesson's tensors with those of another of its size, or makes copies if it has
  // none.
  void CopyFrom(const Lesson& other);

  std::vector<OfPolicy> policies;
  Tensor global;  // [row][any]: what centralized networks read
  Aim team;
  Tensor errors;              // [draw]: zeros, which a loss raises to each draw's greatest error
  bool wants_errors = false;  // or else it may leave them
};

}  // namespace troupe
