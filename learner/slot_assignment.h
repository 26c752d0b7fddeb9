// Which actor holds which slots.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

namespace troupe {

using ActorId = int64_t;

// What an actor did in some time, and the seconds that went on each activity.
struct Effort {
  double steps = 0;
  double playing = 0;
  double sending = 0;
  double waiting = 0;

  double busy() const { return playing + sending; }
};

// Shares the slots so that all actors finish a round together: evenly, until their speeds are
// known. A move cuts episodes short, so moves are few. Slots come and go only at the end of an
// actor's list, and the episodes in the rest carry on.
class SlotAssignment {
 public:
  explicit SlotAssignment(int slots);

  void Add(ActorId actor);
  void Remove(ActorId actor);
  void Observe(ActorId actor, const Effort& effort);

  // Moves slots if an actor has come or gone, or has kept holding the others back.
  void Settle();

  // A list is empty if there are more actors than slots, or one slot would make its actor the last.
  const std::map<ActorId, std::vector<int>>& holdings() const { return holdings_; }

 private:
  struct Pace {
    Effort unfinished;
    std::deque<Effort> samples;  // the latest few, each of a second or more
  };

  using Costs = std::map<ActorId, double>;  // seconds for an env step
  using Shares = std::map<ActorId, size_t>;

  Costs EstimateCosts() const;
  Shares BestShares(const Costs& costs) const;
  bool IsWorthMoving(const Costs& costs, const Shares& shares) const;

  int slots_;
  std::vector<int> unheld_;
  std::map<ActorId, std::vector<int>> holdings_;
  std::map<ActorId, Pace> paces_;
  bool members_changed_ = false;
  size_t new_samples_ = 0;
};

}  // namespace troupe
