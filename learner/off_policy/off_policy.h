// What the learners that replay have in common. A subclass adds its critics and its losses.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/status.h"
#include "learner/algorithm.h"
#include "learner/off_policy/reward_scale.h"
#include "learner/off_policy/tracked.h"
#include "learner/replay/replay.h"

namespace troupe {

// An update adds its round to the replay, and then takes that round's share of gradient steps.
class OffPolicy : public Algorithm {
 public:
  // For a subclass that is constructed as this is.
  template <typename Type>
  static absl::StatusOr<std::unique_ptr<Algorithm>> Make(const RunPlan& plan) {
    std::unique_ptr<Algorithm> algorithm;
    TROUPE_RETURN_IF_ERROR(CatchTorchErrors([&]() -> absl::Status {
      TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Compute> compute, Compute::Open(plan.config));
      algorithm = std::make_unique<Type>(plan, std::move(compute));
      return absl::OkStatus();
    }));
    return algorithm;
  }

  std::string device() const override { return compute_->Describe(); }
  std::pmr::memory_resource* batch_memory() override { return compute_->host_memory(); }
  absl::StatusOr<Update> Prepare(const Batch& batch, int64_t round) override;
  std::vector<PolicyWeights> Policies() const override;
  Arrays Save() const override { return SaveState(state_); }
  absl::Status Load(const Arrays& state) override { return LoadState(state, state_); }
  absl::Status SaveReplay(const Path& path, int64_t rounds) override;
  absl::Status LoadReplay(const Path& path, int64_t rounds) override;

 protected:
  // One gradient step of some networks. Every minibatch goes through the phases in order.
  struct Phase {
    std::vector<Tracked*> networks;
    double learning_rate;
    int interval = 1;  // it takes only every so many minibatches
    // A sum over the rows. It gets the networks' parameters, and is called as a PartLoss is. When
    // asked to measure, it gives a sum and a count for each of `means`.
    std::function<Objective(absl::Span<const Tensor> parameters, const Experience& experience,
                            bool measure)>
        loss;
    std::vector<Measurement> means;
  };

  OffPolicy(const RunPlan& plan, std::unique_ptr<Compute> compute);

  const v1::AlgorithmConfig& config() const { return plan_.config.algorithm(); }
  const ActionSpace& SpaceOf(const PolicySpec& policy) const {
    return plan_.env.groups[policy.group].action;
  }

  // A network that reads the whole game.
  Tracked* AddCritic(std::string name, const NetworkShape& shape, double head_gain);

  // Draws `values` towards `targets` where `present` is 1. All are [row][any].
  Objective TemporalDifference(const Tensor& values, const Tensor& targets, const Tensor& present,
                               const Experience& experience, bool measure) const;
  // Adds what that measures to a phase's means.
  static void ExpectTemporalDifference(const std::string& network, Phase& phase);

  const RunPlan& plan_;
  std::vector<Tracked*> policies_;  // in the plan's order
  std::vector<Phase> phases_;
  int noise_rows_ = 0;  // of Experience::noise

 private:
  Tracked* Add(std::string name, const PolicySpec* policy, const NetworkShape& shape,
               double head_gain);
  // The gradient steps that are due before a round.
  int64_t StepsBefore(int64_t round) const;
  absl::StatusOr<std::vector<Measurement>> Learn(const Batch& batch, const DeviceBatch& tensors,
                                                 int64_t round);
  // Goes through `drawn`, and leaves each phase's latest measurements in `measured`. Returns each
  // draw's error, if the replay wants them.
  Tensor Descend(const Tensor& drawn, int64_t round, std::vector<Tensor>& measured);
  Tensor Step(const Phase& phase, const Minibatch& minibatch, const Tensor& errors, double decay,
              bool measure);

  std::unique_ptr<Compute> compute_;
  RandomStream initial_weights_;
  std::deque<Tracked> networks_;
  Replay replay_;
  RewardScale reward_scale_;
  State state_;
};

}  // namespace troupe
