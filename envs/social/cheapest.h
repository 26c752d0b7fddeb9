#pragma once

#include <limits>

#include "core/random.h"

namespace troupe::social {

// The move, from 0 up to `moves`, of the least `cost`. Ties are broken at random.
template <typename Cost>
int Cheapest(int moves, Cost cost, RandomStream& random) {
  int best = 0;
  int least = std::numeric_limits<int>::max();
  for (int move = 0, ties = 0; move < moves; ++move) {
    const int price = cost(move);
    if (price > least) continue;
    ties = price < least ? 1 : ties + 1;
    least = price;
    if (random.Below(ties) == 0) best = move;
  }
  return best;
}

}  // namespace troupe::social
