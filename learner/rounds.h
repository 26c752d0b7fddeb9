// The round protocol, with no RPC in it: leases out, trajectories in.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "core/trajectory.h"
#include "learner/delivery.h"
#include "learner/slot_assignment.h"
#include "nn/weights.h"

namespace troupe {

struct Card;

// One version of every policy, as actors fetch them.
struct Publication {
  struct Weights {
    std::string sha256;
    std::string bytes;
  };

  int64_t version = 0;
  std::vector<Weights> learners;  // each one's policies: the run's own, and then any exploiter's
  float exploration = 0;
  std::shared_ptr<const Card> card;  // null without a league

  static std::shared_ptr<const Publication> Of(absl::Span<const PolicyWeights> policies,
                                               int64_t version, float exploration);
  void Add(absl::Span<const PolicyWeights> policies);
  std::optional<std::string> Find(std::string_view sha256) const;
};

// See Lease in learner.proto.
struct Lease {
  int64_t round = 0;
  std::vector<int> slots;
  bool make_up = false;
  std::shared_ptr<const Publication> weights;
};

struct Leasing {
  // Nothing is leased until this many actors have been there at once,
  int quorum = 1;
  // and no other has joined for this long. Or else the first would get every slot of two rounds.
  absl::Duration gathering;
  // Whether shares follow the actors' speeds. A run whose slots move cannot be repeated exactly.
  bool by_speed = false;
};

// Sees to it that each slot's part of each open round is played exactly once, whoever comes and
// goes. Thread-safe.
class Rounds {
 public:
  // Called with the lock held, so it must not block or call back. A lease with no slots tells an
  // actor that it sits a round out.
  using SendLease = std::function<void(const Lease&)>;

  explicit Rounds(int slots, Leasing leasing = {});

  // The actor gets its share from the next round to be leased.
  ActorId Join(SendLease send);
  // What it still owed goes to the others. `send` is not called again. Returns whether it owed
  // anything.
  bool Leave(ActorId actor);
  void Observe(ActorId actor, const Effort& effort);
  int actor_count() const;

  // Lets a round be played, into `trajectory`, which has its shape and a lane for each slot. Rounds
  // are opened in order.
  void Open(int64_t round, std::shared_ptr<const Publication> weights,
            std::shared_ptr<Trajectory> trajectory);

  // Takes the next stretch of a lease that `actor` owes. Calls for one actor, Leave among them,
  // must not overlap.
  absl::Status Deliver(ActorId actor, int64_t round, const Trajectory& stretch);

  // Closes an open round once its trajectory is whole. Returns whether it was, in time.
  bool Collect(int64_t round, absl::Duration timeout);

  // Of any open round.
  std::optional<std::string> FindWeights(std::string_view sha256) const;

  // When the first lease went out.
  std::optional<absl::Time> start_time() const;

 private:
  struct OpenRound {
    std::shared_ptr<const Publication> weights;
    std::shared_ptr<Trajectory> trajectory;
    bool started = false;
    std::vector<bool> leased;  // of each slot: it is owed, or has been delivered
    std::multimap<ActorId, Delivery> owed;
    std::vector<Delivery> delivered;
    int64_t missing = 0;  // slots
  };

  // These need mutex_.
  bool HaveGathered() const;
  // Leases every slot that nobody owes.
  void Dispatch();

  const int slots_;
  const Leasing leasing_;

  mutable std::mutex mutex_;  // guards all that follows
  std::condition_variable completed_;
  SlotAssignment assignment_;
  std::map<ActorId, SendLease> actors_;
  ActorId last_id_ = 0;
  std::map<int64_t, OpenRound> open_;
  absl::Time first_join_ = absl::InfiniteFuture();
  absl::Time last_join_;
  std::optional<absl::Time> start_time_;
};

}  // namespace troupe
