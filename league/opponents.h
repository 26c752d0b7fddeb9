// Whom a learner should meet: the rules of each kind of matchmaking.
#pragma once

#include <cstdint>
#include <vector>

#include "core/league_settings.h"
#include "league/pool.h"

namespace troupe::league {

// Players, each with its chance. Empty if the side has nobody to offer.
class Odds {
 public:
  bool empty() const { return players_.empty(); }
  // For a `uniform` number in [0, 1).
  int64_t Draw(double uniform) const;

  // `share` is split in proportion to `weights`, or evenly if those are all 0.
  void Add(double share, absl::Span<const int64_t> players, absl::Span<const double> weights);

 private:
  std::vector<int64_t> players_;
  std::vector<double> sums_;  // of the chances so far
};

// Of prioritised fictitious self-play.
double WeightOf(v1::Weighting weighting, double win_rate);

// Those of `side` that `live` is to meet.
Odds OpponentsOf(const Pool& pool, Live live, int side);

// A learner's lowest win rate against those whom its role is to beat.
double WorstWinRate(const Pool& pool, int learner);

}  // namespace troupe::league
