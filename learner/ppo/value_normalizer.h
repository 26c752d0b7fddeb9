// Running moments of a critic's targets, so that it can predict them standardised.
#pragma once

#include <cstdint>
#include <string>

#include "learner/tensors/state.h"
#include "learner/tensors/torch.h"

namespace troupe {

// Works on [output][sample], with moments for each output. Changes nothing until first updated.
class ValueNormalizer {
 public:
  ValueNormalizer(int64_t outputs, at::Device device);

  // Takes in the targets whose `weight` is 1. The past fades by 0.99999 for each of the
  // `gradient_steps` that they will be used for.
  void Update(const Tensor& targets, const Tensor& weight, int64_t gradient_steps);

  Tensor Normalize(const Tensor& values) const { return (values - mean_).div_(Deviation()); }
  Tensor Denormalize(const Tensor& values) const { return at::addcmul(mean_, values, Deviation()); }

  void Register(const std::string& prefix, State& state) const;

 private:
  Tensor Deviation() const { return variance_.clamp_min(0.01).sqrt_(); }

  // [output][1]
  Tensor mean_;
  Tensor variance_;
  Tensor mass_;  // of all the batches so far; it tends to 1
};

}  // namespace troupe
