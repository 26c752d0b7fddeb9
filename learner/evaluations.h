// The evaluation protocol, with no RPC in it: leases out, episodes in.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "learner/rounds.h"
#include "play/evaluate.h"
#include "play/run_plan.h"
#include "troupe/v1/learner.pb.h"

namespace troupe {

// See EvaluationLease in learner.proto.
struct EvaluationLease {
  std::shared_ptr<const Publication> weights;
  int first_slot = 0;
  int slots = 0;
  bool draw = false;
};

// Sees to it that each slot of each open evaluation is played exactly once, whoever comes and goes.
// Thread-safe.
class Evaluations {
 public:
  struct Result {
    Episodes episodes;
    std::string gif;  // may be empty
  };

  // Called with the lock held, so it must not block or call back.
  using SendLease = std::function<void(const EvaluationLease&)>;

  // `plan` must outlive this.
  explicit Evaluations(const RunPlan& plan);

  void Join(ActorId actor, SendLease send);
  // What it still owed goes to the others. Returns whether it owed anything.
  bool Leave(ActorId actor);

  // The weights' version names the evaluation.
  void Open(std::shared_ptr<const Publication> weights);

  absl::Status Deliver(ActorId actor, const v1::EvaluationResult& result);

  // Closes an open evaluation, if it is whole in time.
  std::optional<Result> Collect(int64_t version, absl::Duration timeout);

  std::optional<std::string> FindWeights(std::string_view sha256) const;

 private:
  struct Part {
    int slots;
    std::optional<ActorId> debtor;
  };

  struct OpenEvaluation {
    std::shared_ptr<const Publication> weights;
    std::map<int, Part> missing;  // by first slot
    Result result;
  };

  // Shares out every part that nobody owes. Needs mutex_.
  void Dispatch();

  const RunPlan& plan_;
  const Evaluation evaluation_;

  mutable std::mutex mutex_;  // guards all that follows
  std::condition_variable completed_;
  std::map<ActorId, SendLease> actors_;
  std::map<int64_t, OpenEvaluation> open_;
};

}  // namespace troupe
