// The learner's half of its conversation with one actor, with no RPC in it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "core/metrics.h"
#include "learner/evaluations.h"
#include "learner/roster.h"
#include "learner/rounds.h"
#include "play/run_plan.h"
#include "troupe/v1/learner.pb.h"

namespace troupe {

// What all the conversations share. The plan, rounds and metrics must outlive them.
struct Venue {
  Venue(const RunPlan& run_plan, uint64_t learner_incarnation, Rounds& open_rounds,
        Metrics& metrics);

  const RunPlan& plan;
  uint64_t incarnation;
  Rounds& rounds;
  Evaluations evaluations;
  Roster roster;
  prometheus::Counter& refusals;
  prometheus::Counter& non_finite;
  bool logs_faults = true;  // not where the actors' own logs go to the same place
};

// Not thread-safe, but `send` is called from any thread, and must not block.
class Reception {
 public:
  Reception(Venue& venue, std::function<void(v1::PlayResponse)> send);
  Reception(const Reception&) = delete;
  Reception& operator=(const Reception&) = delete;
  ~Reception() { Leave(); }

  // An error is the reason to refuse the actor, who has then left. It harms no other actor's work.
  absl::Status Receive(const v1::PlayRequest& request);

  // Hands the actor's slots to the others. Returns whether it had any to hand over.
  bool Leave();

  std::string name() const { return name_.empty() ? "an actor" : "actor " + name_; }

 private:
  absl::Status Greet(const v1::Hello& hello);
  absl::Status Admit(const v1::Ready& ready);
  absl::Status Accept(const v1::Trajectory& message);
  absl::Status Accept(const v1::EvaluationResult& message);
  absl::Status CheckIncarnation(uint64_t incarnation) const;
  void SendLease(const Lease& lease) const;
  void SendLease(const EvaluationLease& lease) const;

  Venue& venue_;
  std::function<void(v1::PlayResponse)> send_;
  v1::PlayRequest::MessageCase expected_ = v1::PlayRequest::kHello;
  std::string name_;
  bool returning_ = false;
  ActorId id_ = 0;      // 0 unless it has joined, and not yet left
  int number_ = 0;      // in the roster, while there is an id
  Trajectory stretch_;  // kept so that decoding does not allocate
};

}  // namespace troupe
