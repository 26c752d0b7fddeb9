// A policy that learns by the policy gradient, clipped or plain.
#pragma once

#include <vector>
#include "core/random.h"
#include "learner/algorithm.h"
#include "learner/ppo/extension.h"
#include "learner/tensors/device_batch.h"
#include "learner/tensors/trainee.h"
#include "play/run_plan.h"

namespace troupe {

class PpoPolicy {
 public:
  // What an update needs that does not depend on the weights. A sample is one agent at one step.
  struct Lesson {
    Tensor observations;  // [sample][feature]
    Tensor action_masks;  // [sample][choice], or undefined
    Tensor actions;       // [part][sample]
    Tensor log_probs;     // [head][sample], under the policy that acted
    Tensor memories;      // [sample][size], or undefined
    Tensor closed;        // [1][sample]
    Itinerary itinerary;
  };

  // All but `random` must outlive the policy.
  PpoPolicy(const RunPlan& plan, const PolicySpec& spec, const Extensions& extensions,
            const Compute& compute, RandomStream random);

  const std::string& name() const { return spec_.name; }
  const std::vector<Quantity>& quantities() const { return quantities_; }

  Lesson Prepare(const Batch& batch, const DeviceBatch& tensors, RandomStream random) const;
  int64_t Work(const Lesson& lesson) const { return trainee_.Work(lesson.itinerary); }
  // `advantages` is [row][agent id]. Leaves them as they are if the settings say so.
  Tensor Standardize(const Lesson& lesson, const Tensor& advantages) const;
  // `advantages` is [row][agent id]. Returns quantities(), or NaNs if there were no transitions.
  // `share` is of all networks' Work.
  Tensor Learn(const Lesson& lesson, const Tensor& advantages, double learning_rate,
               double entropy_weight, double share);

  // [choice][sample], of a policy whose actions are all discrete.
  Tensor Probabilities(const Lesson& lesson) const;

  PolicyWeights Weights() const { return trainee_.AsPolicy(plan_, spec_); }
  void Register(State& state) const { trainee_.Register("policy/" + name(), state); }

 private:
  const ActionSpace& space() const { return plan_.env.groups[spec_.group].action; }

  const RunPlan& plan_;
  const PolicySpec& spec_;
  const Extensions& extensions_;
  Trainee trainee_;
  std::vector<Quantity> quantities_;
};

}  // namespace troupe
