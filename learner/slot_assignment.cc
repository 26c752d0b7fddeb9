#include "learner/slot_assignment.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

namespace troupe {
namespace {

// A speed is the median of some samples, so one slow reset says nothing about it.
constexpr double kSampleSeconds = 1;
constexpr size_t kLeastSamples = 3;
constexpr size_t kMostSamples = 7;
// Of a round's playing time.
constexpr double kLeastGain = 0.1;

double Median(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

}  // namespace

SlotAssignment::SlotAssignment(int slots) : slots_(slots), unheld_(slots) {
  std::iota(unheld_.begin(), unheld_.end(), 0);
}

void SlotAssignment::Add(ActorId actor) {
  holdings_.try_emplace(actor);
  paces_.try_emplace(actor);
  members_changed_ = true;
}

void SlotAssignment::Remove(ActorId actor) {
  const auto gone = holdings_.extract(actor);
  if (gone.empty()) return;
  unheld_.insert(unheld_.end(), gone.mapped().begin(), gone.mapped().end());
  paces_.erase(actor);
  members_changed_ = true;
}

void SlotAssignment::Observe(ActorId actor, const Effort& effort) {
  auto& [sum, samples] = paces_.at(actor);
  sum = {sum.steps + effort.steps, sum.playing + effort.playing, sum.sending + effort.sending,
         sum.waiting + effort.waiting};
  if (sum.busy() < kSampleSeconds) return;
  samples.push_back(std::exchange(sum, {}));
  if (samples.size() > kMostSamples) samples.pop_front();
  ++new_samples_;
}

void SlotAssignment::Settle() {
  if (holdings_.empty() || (!members_changed_ && new_samples_ < holdings_.size())) return;
  new_samples_ = 0;
  // An actor that sits out is not measured. It gets another chance when slots have to move anyway.
  for (auto& [actor, pace] : paces_) {
    if (members_changed_ && holdings_.at(actor).empty()) pace = {};
  }
  const Costs costs = EstimateCosts();
  const Shares shares = BestShares(costs);
  if (!std::exchange(members_changed_, false) && !IsWorthMoving(costs, shares)) return;

  for (auto& [actor, list] : holdings_) {
    for (; list.size() > shares.at(actor); list.pop_back()) unheld_.push_back(list.back());
  }
  // In ascending runs, which the learner can copy whole.
  std::ranges::sort(unheld_, std::greater<>());
  for (auto& [actor, list] : holdings_) {
    for (; list.size() < shares.at(actor); unheld_.pop_back()) list.push_back(unheld_.back());
  }
}

// An actor of unknown speed is taken to be typical.
SlotAssignment::Costs SlotAssignment::EstimateCosts() const {
  Costs costs;
  std::vector<double> known;
  for (const auto& [actor, pace] : paces_) {
    if (pace.samples.size() < kLeastSamples) continue;
    std::vector<double> each;
    each.reserve(pace.samples.size());
    for (const Effort& sample : pace.samples) each.push_back(sample.busy() / sample.steps);
    known.push_back(costs[actor] = Median(each));
  }
  const double typical = known.empty() ? 1 : Median(known);
  for (const auto& [actor, pace] : paces_) costs.try_emplace(actor, typical);
  return costs;
}

// Each slot goes to whoever would finish it first, and in a tie to whoever holds most now.
SlotAssignment::Shares SlotAssignment::BestShares(const Costs& costs) const {
  using Offer = std::tuple<double, int64_t, ActorId>;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  Shares shares;
  const auto offer = [&](ActorId actor) {
    offers.emplace(static_cast<double>(shares[actor] + 1) * costs.at(actor),
                   -std::ssize(holdings_.at(actor)), actor);
  };
  for (const auto& [actor, cost] : costs) offer(actor);
  for (int slot = 0; slot < slots_; ++slot) {
    const ActorId actor = std::get<2>(offers.top());
    offers.pop();
    ++shares[actor];
    offer(actor);
  }
  return shares;
}

bool SlotAssignment::IsWorthMoving(const Costs& costs, const Shares& shares) const {
  std::pair<double, ActorId> last = {0, 0};
  double best = 0;
  for (const auto& [actor, cost] : costs) {
    last = std::max(last, {cost * static_cast<double>(holdings_.at(actor).size()), actor});
    best = std::max(best, cost * static_cast<double>(shares.at(actor)));
  }
  // If even the last to finish mostly waits, the learner sets the pace.
  const std::deque<Effort>& samples = paces_.at(last.second).samples;
  return best < (1 - kLeastGain) * last.first && !samples.empty() &&
         samples.back().waiting < samples.back().busy();
}

}  // namespace troupe
