#include "learner/rounds.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "core/status.h"

namespace troupe {

Rounds::Rounds(int slots, int quorum) : slots_(slots), quorum_(quorum), assignment_(slots) {}

ActorId Rounds::Join(SendLease send) {
  const std::scoped_lock lock(mutex_);
  const ActorId actor = ++last_id_;
  actors_.emplace(actor, std::move(send));
  assignment_.Add(actor);
  Dispatch();
  return actor;
}

void Rounds::Leave(ActorId actor) {
  const std::scoped_lock lock(mutex_);
  if (actors_.erase(actor) == 0) return;
  assignment_.Remove(actor);
  for (auto& [number, round] : open_) std::ranges::replace(round.debtor, actor, kNobody);
  Dispatch();
}

int Rounds::actor_count() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(actors_.size());
}

void Rounds::Open(int64_t round, std::shared_ptr<const Publication> weights) {
  const std::scoped_lock lock(mutex_);
  open_[round] = {
      .weights = std::move(weights), .debtor = std::vector(slots_, kNobody), .missing = slots_};
  Dispatch();
}

void Rounds::Dispatch() {
  if (actors_.empty() || (!start_time_ && std::ssize(actors_) < quorum_)) return;
  if (!start_time_) start_time_ = absl::Now();
  for (auto& [number, round] : open_) {
    const bool make_up = std::exchange(round.leased, true);
    for (const auto& [actor, held] : assignment_.holdings()) {
      Lease lease{.round = number, .make_up = make_up, .weights = round.weights};
      for (const int slot : held) {
        if (round.debtor[slot] != kNobody) continue;
        round.debtor[slot] = actor;
        lease.slots.push_back(slot);
      }
      if (!lease.slots.empty()) actors_.at(actor)(lease);
    }
  }
}

absl::Status Rounds::Deliver(ActorId actor, int64_t round, Trajectory piece) {
  const std::scoped_lock lock(mutex_);
  const auto found = open_.find(round);
  if (found == open_.end()) return InvalidArgument("round ", round, " is not open");
  OpenRound& open = found->second;
  for (size_t i = 0; i < piece.slots.size(); ++i) {
    const int slot = piece.slots[i];
    if (slot < 0 || slot >= slots_ || open.debtor[slot] != actor) {
      for (size_t taken = 0; taken < i; ++taken) open.debtor[piece.slots[taken]] = actor;
      return InvalidArgument("this actor does not owe slot ", slot, " of round ", round);
    }
    open.debtor[slot] = kDelivered;
  }
  open.missing -= piece.lane_count();
  open.pieces.push_back(std::move(piece));
  if (open.missing == 0) completed_.notify_all();
  return absl::OkStatus();
}

std::optional<std::vector<Trajectory>> Rounds::Collect(int64_t round, absl::Duration timeout) {
  std::unique_lock lock(mutex_);
  const auto whole = [&] { return open_.contains(round) && open_.at(round).missing == 0; };
  if (!completed_.wait_for(lock, absl::ToChronoNanoseconds(timeout), whole)) return std::nullopt;
  return std::move(open_.extract(round).mapped().pieces);
}

std::optional<std::string> Rounds::FindWeights(std::string_view sha256) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, round] : open_) {
    for (const Publication::Weights& weights : round.weights->policies) {
      if (weights.sha256 == sha256) return weights.bytes;
    }
  }
  return std::nullopt;
}

std::optional<absl::Time> Rounds::start_time() const {
  const std::scoped_lock lock(mutex_);
  return start_time_;
}

}  // namespace troupe
