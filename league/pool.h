// A run's members and their results, in memory and in the archive alike.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "league/archive.h"
#include "league/payoffs.h"
#include "troupe/v1/league.pb.h"

namespace troupe::league {

// After a failed commit it is ahead of its archive, and must be made anew. Not thread-safe.
class Pool {
 public:
  // Both must outlive it.
  Pool(const v1::Charter& charter, Archive& archive);

  const v1::Charter& charter() const { return charter_; }
  // By id, which is also by age.
  absl::Span<const Member> members() const { return members_; }
  // Null if it is not in the pool.
  const Member* Find(int64_t id) const;
  // Among the panel.
  const PayoffTable& table() const { return table_; }
  Form FormOf(int64_t player, int64_t opponent) const;
  // Rises whenever the members or their weights change.
  int64_t revision() const { return revision_; }

  // Whether they have played `league.games_per_pair` in that order of seats.
  bool IsKnown(PayoffTable::Pair pair) const;
  // The pairs of the panel that could meet so, and have not.
  std::vector<PayoffTable::Pair> Gaps() const;

  void Add(Member member, const Origin& origin, const v1::Entrant& entrant);
  void Evict(int64_t id);
  // Evicts, and takes off the panel, until each is within its limit.
  void Trim();

  // Goes to the payoff table if both players are members, and otherwise to a learner's form.
  void Record(PayoffTable::Pair pair, const Tally& tally);
  void ForgetForms(int64_t player);

  // Makes the mixture the panel's equilibrium.
  void SolveNash();

 private:
  const v1::LeagueConfig& config() const { return charter_.config().league(); }
  // Of a side's snapshots, or of those on the panel: the one that would be missed least, or null if
  // there are no more than `limit`.
  Member* Spare(int side, bool of_panel, int limit);
  void UpdateForm(PayoffTable::Pair pair, double games, double points);

  const v1::Charter& charter_;
  Archive& archive_;
  std::vector<Member> members_;
  PayoffTable table_;
  Forms forms_;
  int64_t revision_ = 0;
};

}  // namespace troupe::league
