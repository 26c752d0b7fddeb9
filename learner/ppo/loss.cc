#include "learner/ppo/loss.h"
#include "learner/tensors/value_error.h"

// These avoid at::minimum, at::maximum and at::clamp on anything that is differentiated. Their
// backward passes go through boolean masks, which LibTorch does not vectorise on a CPU.
namespace troupe {

Tensor ClippedSurrogate(const Tensor& ratio, const Tensor& advantage, double clip) {
  // Whichever sign A has, the objective is r A, up to a ceiling of A + eps |A|.
  const Tensor ceiling = at::add(advantage, advantage.abs(), clip);
  return ceiling - (ceiling - ratio * advantage).relu();
}

Tensor ValueLoss(const Tensor& value, const Tensor& old_value, const Tensor& target,
                 const v1::AlgorithmConfig& config) {
  Tensor unclipped = ValueError(value, target, config);
  if (!config.clip_values()) return unclipped;
  // The clipped error can be the worse one only while the value is being held, with no gradient.
  const Tensor overshoot = at::softshrink(value.detach() - old_value, config.value_clip());
  const Tensor clipped = ValueError(value.detach() - overshoot, target, config);
  return at::lerp(clipped, unclipped, clipped.clone().le_(unclipped.detach()));
}

}  // namespace troupe
