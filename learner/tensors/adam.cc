#include "learner/tensors/adam.h"

#include <utility>

namespace troupe {

Adam::Adam(Tensor parameters, double epsilon, double max_gradient_norm)
    : parameters_(std::move(parameters)),
      epsilon_(epsilon),
      max_gradient_norm_(max_gradient_norm),
      mean_(at::zeros_like(parameters_)),
      square_(at::zeros_like(parameters_)),
      steps_(parameters_.new_zeros({1})) {}

Tensor Adam::Step(const Tensor& gradient, double learning_rate) {
  Tensor norm = at::linalg_vector_norm(gradient);
  const Tensor excess = (norm / max_gradient_norm_).clamp_min_(1);
  at::_fused_adam_({parameters_}, {gradient}, {mean_}, {square_}, {}, {steps_.add_(1)},
                   learning_rate, /*beta1=*/0.9, /*beta2=*/0.999, /*weight_decay=*/0, epsilon_,
                   /*amsgrad=*/false, /*maximize=*/false, /*grad_scale=*/excess);
  return norm;
}

void Adam::Register(const std::string& prefix, State& state) const {
  state[prefix + "/parameters"] = parameters_;
  state[prefix + "/adam.mean"] = mean_;
  state[prefix + "/adam.square"] = square_;
  state[prefix + "/adam.steps"] = steps_;
}

}  // namespace troupe
