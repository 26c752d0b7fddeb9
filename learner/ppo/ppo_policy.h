// A policy that learns by the clipped policy gradient.
#pragma once

#include <array>

#include "core/random.h"
#include "learner/algorithm.h"
#include "learner/tensors/adam.h"
#include "learner/tensors/descent.h"
#include "learner/tensors/device_batch.h"
#include "learner/tensors/heads.h"
#include "learner/tensors/network.h"
#include "play/run_plan.h"

namespace troupe {

class PpoPolicy {
 public:
  static constexpr auto kQuantities = std::to_array<Quantity>({
      {"policy_loss", "The negated clipped objective per sample in the last epoch."},
      {"entropy", "The policy's entropy in nats, averaged over an action's parts."},
      {"approximate_kl", "KL divergence from the policy that acted, in the last epoch."},
      {"clip_fraction", "The share of probability ratios outside the clip range."},
      {"policy_gradient_norm", "Norm of the policy's gradient before clipping."},
  });

  // What an update needs that does not depend on the weights. A sample is one agent at one step.
  struct Lesson {
    Tensor observations;  // [sample][feature]
    Tensor action_masks;  // [sample][choice], or undefined
    Tensor actions;       // [part][sample]
    Tensor log_probs;     // [head][sample], under the policy that acted
    Tensor closed;        // [1][sample]
    Itinerary itinerary;
  };

  // `plan`, `spec` and `compute` must outlive the policy.
  PpoPolicy(const RunPlan& plan, const PolicySpec& spec, const Compute& compute,
            RandomStream random);

  const std::string& name() const { return spec_.name; }

  Lesson Prepare(const Batch& batch, const DeviceBatch& tensors, RandomStream random) const;
  // Proportional to the time that Learn takes.
  int64_t Work(const Lesson& lesson) const {
    return lesson.itinerary.samples * optimizer_.parameters().numel();
  }
  // `advantages` is [row][agent id]. Returns kQuantities, or NaNs if there were no transitions.
  // `share` is of all networks' Work.
  Tensor Learn(const Lesson& lesson, const Tensor& advantages, double learning_rate,
               double entropy_weight, double share);

  PolicyWeights Weights() const;
  void Register(State& state) const { optimizer_.Register("policy/" + name(), state); }

 private:
  const ActionSpace& space() const { return plan_.env.groups[spec_.group].action; }
  NetworkShape Shape() const;
  Likelihood Evaluate(const Tensor& parameters, const Lesson& lesson, const Tensor& samples) const;

  const RunPlan& plan_;
  const PolicySpec& spec_;
  const Compute& compute_;
  Network network_;
  Adam optimizer_;
};

}  // namespace troupe
