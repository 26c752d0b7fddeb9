// A network that learns, and the slow copy of it that targets come from.
#pragma once

#include <string>

#include "learner/algorithm.h"
#include "learner/tensors/device_batch.h"
#include "learner/tensors/trainee.h"

namespace troupe {

class Tracked {
 public:
  // `policy` is the one that it is, or null for a network that reads the whole game.
  Tracked(std::string name, const PolicySpec* policy, Trainee trainee);

  const Trainee& trainee() const { return trainee_; }
  const Tensor& parameters() const { return trainee_.parameters(); }
  // These two change only in Follow, so targets can be worked out while the network learns.
  // `recent` is the parameters as they were then.
  const Tensor& recent() const { return recent_; }
  const Tensor& target() const { return target_; }
  Tensor Forward(const Tensor& parameters, const Tensor& inputs, const Recall& recall = {}) const {
    return trainee_.network().Forward(parameters, inputs, {}, recall);
  }

  // Moves the standardisation of its inputs, which both copies share, towards a batch.
  void Observe(const DeviceBatch& batch, int64_t gradient_steps);

  // Uses up `gradient`. Returns its norm, which GradientNorm labels.
  Tensor Step(const Tensor& gradient, double learning_rate) {
    return trainee_.Step(gradient, learning_rate);
  }
  // Moves the target by `rate` for each of the `steps` since the last call.
  void Follow(double rate, int64_t steps);
  Measurement GradientNorm() const;

  void Register(State& state) const;

 private:
  std::string name_;
  const PolicySpec* policy_;
  Trainee trainee_;
  Tensor recent_;
  Tensor target_;
};

}  // namespace troupe
