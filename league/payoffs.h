// The payoff table among a pool's members.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"

namespace troupe::league {

// As a Result of league.proto.
struct Tally {
  double games = 0;
  double points = 0;
  double margin = 0;
};

// One member's means against another, with each order of seats counting the same.
struct Payoff {
  double games;  // that would be as precise, if they were evenly shared between the orders
  double win_rate;
  double margin;
};

struct Entry {
  int64_t member;
  int side;
};

// Keeps each order of seats apart.
class PayoffTable {
 public:
  using Pair = std::pair<int64_t, int64_t>;  // who sat first, and who second

  // That an exact payoff counts as.
  static constexpr double kExactGames = 1e6;

  const absl::flat_hash_map<Pair, Tally>& tallies() const { return tallies_; }
  Tally Of(Pair pair) const;
  void Add(Pair pair, const Tally& tally);
  void Remove(int64_t member);

  // Two of one side must have met in both orders.
  std::optional<Payoff> Between(Entry player, Entry opponent) const;

 private:
  absl::flat_hash_map<Pair, Tally> tallies_;
};

struct NashEntry {
  double share;    // of its side's strategy
  double average;  // its mean margin against the other side's
};

// The equilibrium of the margins, among one side's members or between two sides'. One that has not
// met all its opponents among those before it is left out, as all are with more `sides`.
std::vector<std::optional<NashEntry>> NashOf(const PayoffTable& table,
                                             absl::Span<const Entry> entries, int sides);

}  // namespace troupe::league
