// Which actor holds which slots.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace troupe {

using ActorId = int64_t;

// Shares the slots evenly while moving as few as it can. They come and go only at the end of an
// actor's list, so the episodes in the rest carry on.
class SlotAssignment {
 public:
  explicit SlotAssignment(int slots);

  void Add(ActorId actor);
  void Remove(ActorId actor);

  // With more actors than slots, some lists are empty.
  const std::map<ActorId, std::vector<int>>& holdings() const { return holdings_; }

 private:
  void Rebalance();

  int slots_;
  std::vector<int> unheld_;
  std::map<ActorId, std::vector<int>> holdings_;
};

}  // namespace troupe
