#include "learner/ppo/loss.h"

namespace troupe {

Tensor ClippedSurrogate(const Tensor& ratio, const Tensor& advantage, double clip) {
  return at::minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage);
}

Tensor ValueLoss(const Tensor& value, const Tensor& old_value, const Tensor& target,
                 const v1::AlgorithmConfig& config) {
  const auto error = [&](const Tensor& prediction) {
    return config.value_loss() == v1::VALUE_LOSS_HUBER
               ? at::huber_loss(prediction, target, at::Reduction::None, config.huber_delta())
               : at::mse_loss(prediction, target, at::Reduction::None) / 2;
  };
  if (!config.clip_values()) return error(value);
  const Tensor clipped =
      old_value + (value - old_value).clamp(-config.value_clip(), config.value_clip());
  return at::maximum(error(value), error(clipped));
}

}  // namespace troupe
