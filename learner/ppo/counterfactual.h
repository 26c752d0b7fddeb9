// COMA's critic and its counterfactual advantage (Foerster et al., 2018).
#pragma once

#include <string>
#include <vector>

#include "core/random.h"
#include "learner/algorithm.h"
#include "learner/tensors/device_batch.h"
#include "learner/tensors/normalizer.h"
#include "learner/tensors/trainee.h"
#include "play/run_plan.h"

namespace troupe {

// For each choice of one of a policy's agents, with everyone else's actions as they were, it
// predicts Q(s, u) - V(s). Taking V out leaves GAE's estimates as
// the targets, which need no next joint action.
class CounterfactualCritic {
 public:
  // What an update needs that does not depend on the weights. A sample is one agent at one step.
  struct Lesson {
    Tensor observations;  // [sample][feature]
    Tensor global;        // [row][feature]
    Tensor joint;         // [row][everyone's actions]
    Tensor actions;       // [part][sample]
    Tensor closed;        // [1][sample]
    Itinerary itinerary;
  };

  // All but `random` must outlive the critic.
  CounterfactualCritic(const RunPlan& plan, const PolicySpec& policy, const Compute& compute,
                       RandomStream random);

  const std::string& name() const { return policy_.name; }
  static std::vector<Quantity> quantities();

  Lesson Prepare(const Batch& batch, const DeviceBatch& tensors, RandomStream random) const;

  // `estimates` are GAE's, as [row][agent id]. Returns quantities(), or NaNs without transitions.
  Tensor Learn(const Lesson& lesson, const Tensor& estimates, double learning_rate, double share);

  // `estimates`, less the mean value of the agent's own choices, whose `probabilities` are
  // [choice][sample]. The paper starts from the critic's Q(s, u) instead, and so inherits its bias.
  Tensor Advantages(const Lesson& lesson, const Tensor& estimates,
                    const Tensor& probabilities) const;

  void Register(State& state) const;

 private:
  const ActionSpace& space() const { return plan_.env.groups[policy_.group].action; }
  // [choice][sample]. The inputs grow with the square of the agents, so are put together only here.
  Tensor Values(const Tensor& parameters, const Lesson& lesson, const Tensor& samples) const;

  const RunPlan& plan_;
  const PolicySpec& policy_;
  const Compute& compute_;
  Trainee trainee_;
  Normalizer normalizer_;
  Tensor others_;  // [agent id][everyone's actions]: 0 at the agent's own
};

}  // namespace troupe
