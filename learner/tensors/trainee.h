// A network that is being trained: its parameters, its optimiser and the moments of its inputs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "learner/minibatches.h"
#include "learner/tensors/adam.h"
#include "learner/tensors/descent.h"
#include "learner/tensors/network.h"
#include "learner/tensors/normalizer.h"
#include "nn/weights.h"
#include "play/run_plan.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

class Trainee {
 public:
  // `initial` may have more parameters after the network's. `config` and `compute` must outlive
  // this.
  Trainee(const NetworkShape& shape, const Tensor& initial, const v1::Config& config,
          const Compute& compute);
  // From InitialParameters.
  Trainee(const NetworkShape& shape, double head_gain, RandomStream random,
          const v1::Config& config, const Compute& compute)
      : Trainee(shape,
                InitialParameters(shape, head_gain, config.model().initial_log_std(), random),
                config, compute) {}

  const Network& network() const { return network_; }
  const Tensor& parameters() const { return optimizer_.parameters(); }
  bool recurrent() const { return network_.shape().memory_size() > 0; }
  bool standardizes() const { return inputs_.has_value(); }
  // How many of an ordinary MLP's rows one of its rows counts as, in memory.
  int64_t heft() const { return heft_; }

  // Deals `samples` out, in chunks if the network is recurrent. `succession` is asked only then.
  Itinerary Plan(const std::vector<int32_t>& samples, const Succession& succession,
                 RandomStream random) const;

  // Some of the network's inputs: the rows of `table` whose `weight`, which is [1][row], is 1.
  struct Sight {
    Tensor table;
    Tensor weight;
  };
  // Moves the network's standardisation, if it has one, towards inputs whose columns are those of
  // `sights` in turn. They stand for that many gradient `steps`.
  void Observe(absl::Span<const Sight> sights, int64_t steps);
  // The parameters that Observe sets.
  int64_t moment_count() const;

  // Puts together forward(first, count), which is [output][count], for `samples` samples.
  Tensor Predict(int64_t samples, absl::FunctionRef<Tensor(int64_t, int64_t)> forward) const;

  // Proportional to the time that Learn takes.
  int64_t Work(const Itinerary& itinerary) const {
    return itinerary.samples * parameters().numel();
  }

  // As Descend.
  Tensor Learn(const Itinerary& itinerary, LossFunction loss, double learning_rate, double share) {
    return Descend(itinerary, loss, learning_rate, optimizer_, compute_, share);
  }

  // As Adam::Step.
  Tensor Step(const Tensor& gradient, double learning_rate) {
    return optimizer_.Step(gradient, learning_rate);
  }
  // That Learn takes.
  int64_t gradient_steps() const {
    return int64_t{config_.algorithm().epochs()} * config_.algorithm().minibatches();
  }

  PolicyWeights AsPolicy(const RunPlan& plan, const PolicySpec& policy) const;
  void Register(const std::string& prefix, State& state) const;

 private:
  const v1::Config& config_;
  const Compute& compute_;
  Network network_;
  int64_t heft_;
  Adam optimizer_;
  std::optional<Normalizer> inputs_;
};

}  // namespace troupe
