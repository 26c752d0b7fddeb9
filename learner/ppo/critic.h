// A value function: gives advantages, and learns from them.
#pragma once

#include <array>
#include <string>

#include "core/random.h"
#include "learner/algorithm.h"
#include "learner/ppo/value_normalizer.h"
#include "learner/tensors/adam.h"
#include "learner/tensors/descent.h"
#include "learner/tensors/device_batch.h"
#include "learner/tensors/network.h"
#include "play/run_plan.h"

namespace troupe {

// A global critic takes a sample for each env step, and has an output for every agent. A local one
// belongs to a policy, and takes a sample for each of its agents' observations.
class Critic {
 public:
  static constexpr auto kQuantities = std::to_array<Quantity>({
      {"value_loss", "The critic's loss per sample in the last epoch."},
      {"critic_gradient_norm", "Norm of the critic's gradient before clipping."},
      {"explained_variance", "The share of the targets' variance that the critic had predicted."},
  });

  // What an update needs that does not depend on the weights.
  struct Lesson {
    Tensor inputs;      // [sample][feature], for every frame
    LinkTensors links;  // of this critic's agents
    int64_t slots;
    Itinerary itinerary;
  };

  struct Appraisal {
    Tensor advantages;   // [row][agent]
    Tensor predictions;  // [output][sample], as the network gave them
  };

  // Global if `policy` is null. `plan`, `policy` and `compute` must outlive the critic.
  Critic(const RunPlan& plan, const PolicySpec* policy, const Compute& compute,
         RandomStream random);

  std::string name() const { return policy_ != nullptr ? policy_->name : "global"; }

  Lesson Prepare(const Batch& batch, const DeviceBatch& tensors, RandomStream random) const;
  Appraisal Appraise(const Lesson& lesson) const;
  // Proportional to the time that Learn takes.
  int64_t Work(const Lesson& lesson) const {
    return lesson.itinerary.samples * optimizer_.parameters().numel();
  }
  // Returns kQuantities, or NaNs if there were no transitions. `share` is of all networks' Work.
  Tensor Learn(const Lesson& lesson, const Appraisal& appraisal, double learning_rate,
               double share);

  void Register(State& state) const;

 private:
  bool ReadsState() const;
  int InputSize() const;
  // Between [row][agent] and [output][sample].
  Tensor ByOutput(const Tensor& by_agent) const;
  Tensor ByAgent(const Tensor& by_output) const;

  const RunPlan& plan_;
  const PolicySpec* policy_;
  const Compute& compute_;
  Network network_;
  Adam optimizer_;
  ValueNormalizer normalizer_;
};

}  // namespace troupe
