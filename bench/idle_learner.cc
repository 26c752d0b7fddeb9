// troupe-learner with the update left out. It still receives, checks and merges every round, closes
// its transitions, deals its minibatches, uploads it, and publishes weights.
#include <utility>

#include "core/status.h"
#include "learner/algorithm.h"
#include "learner/ppo/ppo.h"

namespace troupe {
namespace {

class IdleMappo : public Algorithm {
 public:
  explicit IdleMappo(std::unique_ptr<Algorithm> mappo) : mappo_(std::move(mappo)) {}

  std::string device() const override { return mappo_->device(); }
  std::pmr::memory_resource* batch_memory() override { return mappo_->batch_memory(); }

  absl::StatusOr<Update> Prepare(const Batch& batch, int64_t round) override {
    TROUPE_RETURN_IF_ERROR(mappo_->Prepare(batch, round).status());
    return [this] {
      ++updates_;
      return std::vector<Measurement>();
    };
  }

  // Each version differs a little, so that actors have to fetch it.
  std::vector<PolicyWeights> Policies() const override {
    std::vector<PolicyWeights> policies = mappo_->Policies();
    for (PolicyWeights& policy : policies) policy.parameters[0] += 1e-6F * updates_;
    return policies;
  }

  Arrays Save() const override { return mappo_->Save(); }
  absl::Status Load(const Arrays& state) override { return mappo_->Load(state); }

 private:
  std::unique_ptr<Algorithm> mappo_;
  float updates_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Algorithm>> MakeAlgorithm(const RunPlan& plan) {
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Algorithm> mappo, MakePpo(plan));
  return std::make_unique<IdleMappo>(std::move(mappo));
}

}  // namespace troupe
