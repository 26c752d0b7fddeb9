#include "learner/slot_assignment.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace troupe {

SlotAssignment::SlotAssignment(int slots) : slots_(slots), unheld_(slots) {
  std::iota(unheld_.begin(), unheld_.end(), 0);
}

void SlotAssignment::Add(ActorId actor) {
  holdings_.try_emplace(actor);
  Rebalance();
}

void SlotAssignment::Remove(ActorId actor) {
  const auto gone = holdings_.extract(actor);
  if (gone.empty()) return;
  unheld_.insert(unheld_.end(), gone.mapped().begin(), gone.mapped().end());
  Rebalance();
}

void SlotAssignment::Rebalance() {
  // Those who hold most keep the slots that do not divide evenly.
  std::vector<std::vector<int>*> lists;
  lists.reserve(holdings_.size());
  for (auto& [actor, slots] : holdings_) lists.push_back(&slots);
  std::ranges::stable_sort(lists, std::greater<>(), [](const auto* list) { return list->size(); });
  const auto share = [&](size_t rank) { return (slots_ + lists.size() - 1 - rank) / lists.size(); };

  for (size_t rank = 0; rank < lists.size(); ++rank) {
    for (std::vector<int>& list = *lists[rank]; list.size() > share(rank); list.pop_back()) {
      unheld_.push_back(list.back());
    }
  }
  // In ascending runs, which the learner can copy whole.
  std::ranges::sort(unheld_, std::greater<>());
  for (size_t rank = 0; rank < lists.size(); ++rank) {
    for (std::vector<int>& list = *lists[rank]; list.size() < share(rank); unheld_.pop_back()) {
      list.push_back(unheld_.back());
    }
  }
}

}  // namespace troupe
