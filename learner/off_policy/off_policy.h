// What the learners that replay have in common. A subclass adds its critics and its losses.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "learner/algorithm.h"
#include "learner/off_policy/lesson.h"
#include "learner/off_policy/reward_scale.h"
#include "learner/off_policy/tracked.h"
#include "learner/replay/replay.h"

namespace troupe {

// An update adds its round to the replay, and then takes that round's share of gradient steps, a
// few at a time. While those are taken, the lesson for the next few is studied beside them.
class OffPolicy : public Algorithm {
 public:
  std::string device() const override { return compute_->Describe(); }
  std::pmr::memory_resource* batch_memory() override { return compute_->host_memory(); }
  absl::StatusOr<Update> Prepare(const Batch& batch, int64_t round) override;
  std::vector<PolicyWeights> Policies() const override;
  Arrays Save() const override { return SaveState(state_); }
  absl::Status Load(const Arrays& state) override { return LoadState(state, state_); }
  absl::Status SaveReplay(const Path& path, int64_t rounds) override;
  absl::Status LoadReplay(const Path& path, int64_t rounds) override;
  void DropReplay() override { replay_.Clear(); }

 protected:
  // One gradient step of some networks. Every minibatch goes through the phases in order.
  struct Phase {
    std::vector<Tracked*> networks;
    double learning_rate;
    int interval = 1;  // it takes only every so many minibatches
    // A sum over the rows. It gets the networks' parameters, and is called as a PartLoss is. When
    // asked to measure, it gives a sum and a count for each of `means`.
    std::function<Objective(absl::Span<const Tensor> parameters, const Lesson& lesson,
                            bool measure)>
        loss;
    std::vector<Measurement> means;
  };

  OffPolicy(const RunPlan& plan, std::unique_ptr<Compute> compute);

  // Gathers inputs and works out targets, from the networks' target and recent parameters only. Is
  // called from several threads at once.
  virtual Lesson Study(const Experience& experience) const = 0;

  const Compute& compute() const { return *compute_; }
  const v1::AlgorithmConfig& config() const { return plan_.config.algorithm(); }
  const ActionSpace& SpaceOf(const PolicySpec& policy) const {
    return plan_.env.groups[policy.group].action;
  }

  // A network that reads the whole game.
  Tracked* AddCritic(std::string name, const NetworkShape& shape, double head_gain);

  // Draws `values` towards `aim`, which is one of the lesson's.
  Objective TemporalDifference(const Tensor& values, const Lesson::Aim& aim, const Lesson& lesson,
                               bool measure) const;
  // Adds what that measures to a phase's means.
  static void ExpectTemporalDifference(const std::string& network, Phase& phase);

  const RunPlan& plan_;
  std::vector<Tracked*> policies_;  // in the plan's order
  std::vector<Phase> phases_;
  int noise_size_ = 0;  // of Experience::noise, for each agent

 private:
  // One round's gradient steps, while they are being taken.
  struct Course {
    int64_t round;
    int64_t first_step;  // of the run's
    int64_t steps;

    std::vector<Tensor> measured;  // each phase's latest
    Tensor reward_unit;
    std::vector<Tensor> drawn_rows;  // on the host
    std::vector<Tensor> errors;
    Lesson minibatch;  // the one in hand, which the routines read
    std::map<std::pair<size_t, bool>, Compute::Routine>
        routines;  // by phase, and whether they measure
  };

  Tracked* Add(std::string name, const PolicySpec* policy, const NetworkShape& shape,
               double head_gain);
  // The gradient steps that are due before a round.
  int64_t StepsBefore(int64_t round) const;
  absl::StatusOr<std::vector<Measurement>> Learn(const Batch& batch, const DeviceBatch& tensors,
                                                 int64_t round);
  // Takes all of a course's steps. A prioritised replay's draws and their errors are left in it.
  void Descend(Course& course);
  Lesson DrawAndStudy(int64_t first, int64_t count, Course& course) const;
  Lesson StudyDrawn(const Drawn& on_host, const Course& course, double share) const;
  // As critic_errors(), by the first phase's loss.
  Tensor Probe(const Batch& batch, const Course& course) const;
  void TakeSteps(const Lesson& lesson, int64_t first, Course& course);
  Tensor Step(const Phase& phase, const Course& course, bool measure);
  // Of one draw, as for Compute::ForEachChunk.
  int64_t Heft() const;

  std::unique_ptr<Compute> compute_;
  RandomStream initial_weights_;
  std::deque<Tracked> networks_;
  Replay replay_;
  RewardScale reward_scale_;
  State state_;
};

}  // namespace troupe
