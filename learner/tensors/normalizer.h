// Running moments, to standardise a network's inputs or a critic's targets with.
#pragma once

#include <cstdint>
#include <string>

#include "learner/tensors/state.h"
#include "learner/tensors/torch.h"

namespace troupe {

struct Moments {
  Tensor mean;
  Tensor variance;
};

// Along the last axis, of the entries whose `weight` is 1. Both are 0 where there are none.
Moments WeightedMoments(const Tensor& values, const Tensor& weight);

// Works on [output][sample], with moments for each output. Changes nothing until first updated.
class Normalizer {
 public:
  Normalizer(int64_t outputs, at::Device device, double least_variance);

  // Takes in the moments of the samples whose `weight` is 1, if there are any. The past fades by
  // 0.99999 for each of the `gradient_steps` that they will be used for.
  void Update(const Moments& batch, const Tensor& weight, int64_t gradient_steps);

  Tensor Normalize(const Tensor& values) const { return (values - mean_).div_(Deviation()); }
  Tensor Denormalize(const Tensor& values) const { return at::addcmul(mean_, values, Deviation()); }

  const Tensor& mean() const { return mean_; }
  Tensor Deviation() const { return variance_.clamp_min(least_variance_).sqrt_(); }

  void Register(const std::string& prefix, State& state) const;

 private:
  double least_variance_;

  // [output][1]
  Tensor mean_;
  Tensor variance_;
  Tensor mass_;  // of all the batches so far; it tends to 1
};

}  // namespace troupe
