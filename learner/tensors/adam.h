// Adam (Kingma and Ba, 2015) with gradient clipping, on one flat tensor.
#pragma once

#include <string>

#include "learner/tensors/state.h"
#include "learner/tensors/torch.h"

namespace troupe {

class Adam {
 public:
  Adam(Tensor parameters, double epsilon, double max_gradient_norm);

  const Tensor& parameters() const { return parameters_; }

  // Uses up `gradient`, and returns its norm before clipping. Never waits for the device.
  Tensor Step(const Tensor& gradient, double learning_rate);

  void Register(const std::string& prefix, State& state) const;

 private:
  Tensor parameters_;
  double epsilon_;
  double max_gradient_norm_;
  Tensor mean_;
  Tensor square_;
  // A float stops counting at 2^24, long after the bias correction has reached 1.
  Tensor steps_;
};

}  // namespace troupe
