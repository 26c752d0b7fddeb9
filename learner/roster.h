// The connected actors, as people see them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "core/metrics.h"
#include "learner/recent.h"
#include "learner/slot_assignment.h"
#include "troupe/v1/learner.pb.h"

namespace troupe {

// Relays each actor's figures to Prometheus, which then need not reach the actor. They are labelled
// with the lowest number that was free, so series do not pile up as actors come and go.
// Thread-safe.
class Roster {
 public:
  // `metrics` must outlive the roster.
  explicit Roster(Metrics& metrics);

  // Returns the actor's number. `fresh` says that it is a new process, not one that has
  // reconnected.
  int Enter(std::string name, bool fresh);
  void SetSlots(int number, int slots);
  void Record(int number, const Effort& effort, size_t bytes);
  void Exit(int number, bool owed_work);

  // Call it when a round has finished.
  void NoteProgress();
  // Fails once actors have kept starting, taking work and dying, with no round finishing between,
  // and from then on.
  absl::Status CheckFaults() const;

  void Describe(v1::GetStatusResponse& status) const;

 private:
  struct Member {
    std::string name;
    bool newcomer;  // started since a round last finished
    prometheus::Gauge& slots;
    prometheus::Counter& steps;
    prometheus::Counter& bytes;
    std::array<prometheus::Counter*, 3> seconds;  // playing, sending, waiting
    Recent<3> recent;                             // steps, playing, sending
  };

  prometheus::Gauge& count_;
  prometheus::Family<prometheus::Gauge>& slots_;
  prometheus::Family<prometheus::Counter>& steps_;
  prometheus::Family<prometheus::Counter>& bytes_;
  prometheus::Family<prometheus::Counter>& seconds_;

  mutable std::mutex mutex_;  // guards all that follows
  std::map<int, Member> members_;
  // Since a round last finished.
  size_t most_members_ = 0;
  size_t deaths_ = 0;

  absl::Status fault_;
};

}  // namespace troupe
