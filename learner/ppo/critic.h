// A value function: gives advantages, and learns from them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/random.h"
#include "learner/algorithm.h"
#include "learner/ppo/critic_memory.h"
#include "learner/ppo/extension.h"
#include "learner/tensors/device_batch.h"
#include "learner/tensors/normalizer.h"
#include "learner/tensors/trainee.h"
#include "play/run_plan.h"

namespace troupe {

// A global critic takes a sample for each env step, and has an output for every agent. A local one
// belongs to a policy, and takes a sample for each of its agents' observations.
class Critic {
 public:
  // What an update needs that does not depend on the weights.
  struct Lesson {
    Tensor inputs;      // [sample][feature], for every frame
    LinkTensors links;  // of this critic's agents
    int64_t slots;
    Itinerary itinerary;
    std::optional<Timeline> timeline;  // if the critic is recurrent
  };

  struct Appraisal {
    Tensor advantages;   // [row][agent]
    Tensor predictions;  // [output][sample], as the network gave them
  };

  // Global if `policy` is null. `model` takes the place of its layers, unless it is null. All but
  // `random` must outlive the critic.
  Critic(const RunPlan& plan, const PolicySpec* policy, const CriticModel* model,
         const Compute& compute, RandomStream random);

  std::string name() const { return policy_ != nullptr ? policy_->name : "global"; }
  const std::vector<Quantity>& quantities() const { return quantities_; }

  Lesson Prepare(const Batch& batch, const DeviceBatch& tensors, RandomStream random) const;
  // Once for each batch, in order.
  Appraisal Appraise(const Lesson& lesson);
  int64_t Work(const Lesson& lesson) const { return trainee_.Work(lesson.itinerary); }
  // Returns quantities(), or NaNs if there were no transitions. `share` is of all networks' Work.
  Tensor Learn(const Lesson& lesson, const Appraisal& appraisal, double learning_rate,
               double share);

  void Register(State& state) const;

 private:
  int64_t outputs() const { return policy_ != nullptr ? 1 : plan_.env.agent_count(); }
  Tensor Inputs(const DeviceBatch& tensors) const;
  Valuation Value(const Tensor& parameters, const Tensor& inputs, const Tensor& samples,
                  const Recall& recall) const;
  // [output][sample], of every frame.
  Tensor Predict(const Lesson& lesson);
  // `states`, if defined, are those before the samples, and are moved on.
  Tensor Predict(const Tensor& inputs, const Tensor& states) const;
  // Between [row][agent] and [output][sample].
  Tensor ByOutput(const Tensor& by_agent) const;
  Tensor ByAgent(const Tensor& by_output) const;

  const RunPlan& plan_;
  const PolicySpec* policy_;
  const CriticModel* model_;
  const Compute& compute_;
  Trainee trainee_;
  Normalizer normalizer_;
  std::vector<Quantity> quantities_;
  Tensor memories_;  // [frame][stream][size]: the state before each frame of the latest batch
};

}  // namespace troupe
