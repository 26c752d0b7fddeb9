// A league's learners, as one algorithm.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "learner/algorithm.h"

namespace troupe {

// Each is an algorithm of its own, which learns from its own slots. The main one's arrays and
// measurements have their usual names, and it gives Policies().
class Contenders : public Algorithm {
 public:
  using Maker = std::function<absl::StatusOr<std::unique_ptr<Algorithm>>(const RunPlan&)>;

  static absl::StatusOr<std::unique_ptr<Contenders>> Make(const RunPlan& plan, const Maker& make);

  int size() const { return static_cast<int>(learners_.size()); }
  std::vector<PolicyWeights> PoliciesOf(int learner) const {
    return learners_[learner].algorithm->Policies();
  }
  // Takes it back to the run's first weights, with an empty replay.
  absl::Status Reset(int learner);

  std::string device() const override { return main().device(); }
  std::pmr::memory_resource* batch_memory() override { return main().batch_memory(); }
  absl::StatusOr<Update> Prepare(const Batch& batch, int64_t round) override;
  std::vector<PolicyWeights> Policies() const override { return PoliciesOf(0); }
  absl::Status Initialize(absl::FunctionRef<absl::Status(Algorithm&)> prepare) override;
  Arrays Save() const override;
  absl::Status Load(const Arrays& state) override;
  absl::Status SaveReplay(const Path& path, int64_t rounds) override;
  absl::Status LoadReplay(const Path& path, int64_t rounds) override;
  void DropReplay() override;

 private:
  struct Learner {
    std::string prefix;  // of its names; empty for the main one
    int first_slot;
    RunPlan plan;
    std::unique_ptr<Algorithm> algorithm;
    // One is prepared while the other is learnt from. None if it has all the slots.
    std::vector<std::unique_ptr<Batch>> batches;
  };

  Contenders() = default;
  Algorithm& main() const { return *learners_.front().algorithm; }

  std::deque<Learner> learners_;
  Arrays origin_;  // the first weights; empty if nobody is ever reset
};

}  // namespace troupe
