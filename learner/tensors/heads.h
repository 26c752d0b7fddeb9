// A policy's action distributions, as the learner differentiates them. play/decider.cc samples
// them.
#pragma once

#include "absl/types/span.h"
#include "core/spaces.h"
#include "learner/tensors/torch.h"

namespace troupe {

// Every tensor here has samples as its last axis, along which the operations vectorise.
struct Likelihood {
  Tensor log_prob;  // [head][sample], of the actions taken
  Tensor entropy;   // averaged over heads and summed over samples
};

// `logits` and `legal` are [choice][sample], with one head's choices after another's, and `actions`
// is int64 [head][sample]. `legal` may be undefined.
Likelihood Categorical(absl::Span<const int> choices, const Tensor& logits, const Tensor& legal,
                       const Tensor& actions);

// Of a whole action. `outputs` is [output][sample], and `actions` is [number][sample].
Likelihood ActionLikelihood(const ActionSpace& space, const Tensor& outputs, const Tensor& log_std,
                            const Tensor& legal, const Tensor& actions);

// One head. `mean` and `actions` are [dimension][sample], and `log_std` is [dimension].
Likelihood Gaussian(const Tensor& mean, const Tensor& log_std, const Tensor& actions);

}  // namespace troupe
