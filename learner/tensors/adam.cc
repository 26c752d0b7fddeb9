#include "learner/tensors/adam.h"

#include <cmath>
#include <utility>

namespace troupe {

Adam::Adam(Tensor parameters, double epsilon, double max_gradient_norm)
    : parameters_(std::move(parameters)),
      epsilon_(epsilon),
      max_gradient_norm_(max_gradient_norm),
      mean_(at::zeros_like(parameters_)),
      square_(at::zeros_like(parameters_)),
      steps_(at::zeros({1})) {}

Tensor Adam::Step(const Tensor& gradient, double learning_rate) {
  constexpr double kMeanDecay = 0.9;
  constexpr double kSquareDecay = 0.999;
  Tensor norm = at::linalg_vector_norm(gradient);
  gradient.div_((norm / max_gradient_norm_).clamp_min_(1));

  const double steps = ++*steps_.data_ptr<float>();
  mean_.lerp_(gradient, 1 - kMeanDecay);
  square_.lerp_(gradient.mul_(gradient), 1 - kSquareDecay);
  // Both bias corrections, folded into scalars.
  const double root = std::sqrt(1 - std::pow(kSquareDecay, steps));
  const double step_size = learning_rate * root / (1 - std::pow(kMeanDecay, steps));
  parameters_.addcdiv_(mean_, square_.sqrt().add_(epsilon_ * root), -step_size);
  return norm;
}

void Adam::Register(const std::string& prefix, State& state) const {
  state[prefix + "/parameters"] = parameters_;
  state[prefix + "/adam.mean"] = mean_;
  state[prefix + "/adam.square"] = square_;
  state[prefix + "/adam.steps"] = steps_;
}

}  // namespace troupe
