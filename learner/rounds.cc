#include "learner/rounds.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "core/sha256.h"
#include "core/status.h"
#include "learner/league/card.h"

namespace troupe {

std::shared_ptr<const Publication> Publication::Of(absl::Span<const PolicyWeights> policies,
                                                   int64_t version, float exploration) {
  Publication publication{.version = version, .exploration = exploration};
  publication.Add(policies);
  return std::make_shared<const Publication>(std::move(publication));
}

void Publication::Add(absl::Span<const PolicyWeights> policies) {
  std::string bytes = EncodeWeights(policies);
  learners.push_back({Sha256(bytes), std::move(bytes)});
}

std::optional<std::string> Publication::Find(std::string_view sha256) const {
  if (const auto live = std::ranges::find(learners, sha256, &Weights::sha256);
      live != learners.end())
    return live->bytes;
  if (card == nullptr) return std::nullopt;
  const auto found = card->weights.find(std::string(sha256));
  return found == card->weights.end() ? std::nullopt : std::optional(*found->second);
}

Rounds::Rounds(int slots, Leasing leasing) : slots_(slots), leasing_(leasing), assignment_(slots) {}

ActorId Rounds::Join(SendLease send) {
  const std::scoped_lock lock(mutex_);
  const ActorId actor = ++last_id_;
  actors_.emplace(actor, std::move(send));
  assignment_.Add(actor);
  last_join_ = absl::Now();
  first_join_ = std::min(first_join_, last_join_);
  Dispatch();
  return actor;
}

bool Rounds::Leave(ActorId actor) {
  const std::scoped_lock lock(mutex_);
  if (actors_.erase(actor) == 0) return false;
  assignment_.Remove(actor);
  bool owed = false;
  for (auto& [number, round] : open_) {
    while (const auto debt = round.owed.extract(actor)) {
      for (const int slot : debt.mapped().slots()) round.leased[slot] = false;
      owed = true;
    }
  }
  Dispatch();
  return owed;
}

void Rounds::Observe(ActorId actor, const Effort& effort) {
  const std::scoped_lock lock(mutex_);
  if (leasing_.by_speed) assignment_.Observe(actor, effort);
}

int Rounds::actor_count() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(actors_.size());
}

void Rounds::Open(int64_t round, std::shared_ptr<const Publication> weights,
                  std::shared_ptr<Trajectory> trajectory) {
  const std::scoped_lock lock(mutex_);
  open_.emplace(round, OpenRound{.weights = std::move(weights),
                                 .trajectory = std::move(trajectory),
                                 .leased = std::vector(slots_, false),
                                 .missing = slots_});
  Dispatch();
}

bool Rounds::HaveGathered() const {
  // Actors that keep coming and going do not put the start off for ever.
  return std::ssize(actors_) >= leasing_.quorum &&
         absl::Now() >=
             std::min(last_join_ + leasing_.gathering, first_join_ + 4 * leasing_.gathering);
}

void Rounds::Dispatch() {
  if (actors_.empty() || (!start_time_ && !HaveGathered())) return;
  if (!start_time_) start_time_ = absl::Now();
  for (auto& [number, round] : open_) {
    if (std::ranges::find(round.leased, false) == round.leased.end()) continue;
    assignment_.Settle();
    const bool make_up = std::exchange(round.started, true);
    for (const auto& [actor, held] : assignment_.holdings()) {
      Lease lease{.round = number, .make_up = make_up, .weights = round.weights};
      for (const int slot : held) {
        if (round.leased[slot]) continue;
        round.leased[slot] = true;
        lease.slots.push_back(slot);
      }
      if (!lease.slots.empty()) round.owed.emplace(actor, Delivery(lease.slots, *round.trajectory));
      if (!lease.slots.empty() || !make_up) actors_.at(actor)(lease);
    }
  }
}

absl::Status Rounds::Deliver(ActorId actor, int64_t round, const Trajectory& stretch) {
  std::unique_lock lock(mutex_);
  const auto found = open_.find(round);
  if (found == open_.end()) return InvalidArgument("round ", round, " is not open");
  OpenRound& open = found->second;
  const auto [first, last] = open.owed.equal_range(actor);
  const auto debt = std::find_if(
      first, last, [&](const auto& entry) { return entry.second.slots() == stretch.slots; });
  if (debt == last)
    return InvalidArgument("this actor owes no lease of these slots in round ", round);

  // Only this actor can end its debt, and the round stays open until it does.
  lock.unlock();
  TROUPE_RETURN_IF_ERROR(debt->second.Add(stretch));
  if (!debt->second.complete()) return absl::OkStatus();
  lock.lock();
  open.delivered.push_back(std::move(open.owed.extract(debt).mapped()));
  open.missing -= stretch.lane_count();
  if (open.missing == 0) completed_.notify_all();
  return absl::OkStatus();
}

bool Rounds::Collect(int64_t round, absl::Duration timeout) {
  std::unique_lock lock(mutex_);
  if (!start_time_) Dispatch();
  const auto whole = [&] { return open_.contains(round) && open_.at(round).missing == 0; };
  if (!completed_.wait_for(lock, absl::ToChronoNanoseconds(timeout), whole)) return false;
  const OpenRound closed = std::move(open_.extract(round).mapped());
  lock.unlock();
  closed.trajectory->IndexEndings();
  for (const Delivery& delivery : closed.delivered) delivery.PlaceEpisodes();
  return true;
}

std::optional<std::string> Rounds::FindWeights(std::string_view sha256) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, round] : open_) {
    if (std::optional<std::string> weights = round.weights->Find(sha256)) return weights;
  }
  return std::nullopt;
}

std::optional<absl::Time> Rounds::start_time() const {
  const std::scoped_lock lock(mutex_);
  return start_time_;
}

}  // namespace troupe
