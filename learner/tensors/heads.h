// A policy's action distributions, as the learner differentiates them. play/decider.cc samples
// them.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "core/spaces.h"
#include "learner/tensors/torch.h"

namespace troupe {

// Every tensor here has samples as its last axis, along which the operations vectorise.
struct Likelihood {
  Tensor log_prob;  // [head][sample], of the actions taken
  Tensor entropy;   // averaged over heads and summed over samples
};

// Puts the illegal choices of [choice][sample] out of reach. `legal` may be undefined.
Tensor Masked(const Tensor& logits, const Tensor& legal);

// 1 at each sample's greatest choice, or at all that tie, and 0 elsewhere. Unlike argmax, it
// vectorises on a CPU.
inline Tensor Greatest(const Tensor& values) {
  return values.clone().eq_(values.amax(0, /*keepdim=*/true));
}

// The rows of `outputs` for each discrete part of an action, and then any for its continuous part.
std::vector<Tensor> SplitParts(const ActionSpace& space, const Tensor& outputs);

// The sum over an action's parts of what [choice][sample] has for the one taken, as [1][sample].
// `actions` is [part][sample].
Tensor OfActions(const ActionSpace& space, const Tensor& values, const Tensor& actions);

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
