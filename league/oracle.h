// Exact payoffs and exploitability, for a pool whose game has a tree and two players.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "absl/status/statusor.h"
#include "league/pool.h"
#include "play/exploitability.h"

namespace troupe::league {

class Oracle {
 public:
  static absl::StatusOr<Oracle> For(const v1::Charter& charter);

  // Reads the members that are new to it, and forgets those that have gone.
  absl::Status Follow(const Pool& pool, const Archive& archive);

  // Nothing for a member in Python.
  std::optional<Tally> Play(PayoffTable::Pair pair, const v1::Charter& charter) const;
  // Of the pool's mixture. Nothing while a side has none, or if Python is in it.
  std::optional<double> Exploitability(const Pool& pool) const;

 private:
  Oracle(EnvSpec spec, GameTree tree) : spec_(std::move(spec)), tree_(std::move(tree)) {}

  absl::StatusOr<Repertoire> SeatsOf(const Member& member, const v1::Charter& charter,
                                     const Archive& archive) const;

  EnvSpec spec_;
  GameTree tree_;
  std::map<int64_t, std::optional<RealizationPlan>> plans_;
};

}  // namespace troupe::league
