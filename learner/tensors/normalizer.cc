#include "learner/tensors/normalizer.h"

#include <cmath>

namespace troupe {

Moments WeightedMoments(const Tensor& values, const Tensor& weight) {
  const auto sum = [](const Tensor& x) { return x.sum(-1, /*keepdim=*/true); };
  const Tensor count = sum(weight).clamp_min_(1);
  const Tensor mean = sum(values * weight) / count;
  const Tensor deviation = (values - mean).mul_(weight);
  return {.mean = mean, .variance = sum(deviation * deviation) / count};
}

Normalizer::Normalizer(int64_t outputs, at::Device device, double least_variance)
    : least_variance_(least_variance),
      mean_(at::zeros({outputs, 1}, device)),
      variance_(at::ones_like(mean_)),
      mass_(at::zeros_like(mean_)) {}

void Normalizer::Update(const Moments& batch, const Tensor& weight, int64_t gradient_steps) {
  const Tensor rate = weight.amax(-1, /*keepdim=*/true) * (1 - std::pow(0.99999, gradient_steps));
  mass_.add_(rate * (1 - mass_));
  // Pooling variances, unlike subtracting the squared mean, survives float32 when returns are
  // large.
  const Tensor share = rate / mass_.clamp_min(1e-12);
  const Tensor shift = batch.mean - mean_;
  variance_.lerp_(batch.variance, share).add_(share * (1 - share) * shift * shift);
  mean_.addcmul_(share, shift);
}

void Normalizer::Register(const std::string& prefix, State& state) const {
  state[prefix + "/normalizer.mean"] = mean_;
  state[prefix + "/normalizer.variance"] = variance_;
  state[prefix + "/normalizer.mass"] = mass_;
}

}  // namespace troupe
