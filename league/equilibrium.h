// The Nash equilibrium of a zero-sum game in normal form.
#pragma once

#include <vector>

namespace troupe::league {

struct Equilibrium {
  std::vector<double> rows;  // the share of each
  std::vector<double> columns;
};

// `payoffs` is [row][column], for the row player. Of several equilibria it gives the one with the
// most entropy, so copies of a strategy share its weight equally (Balduzzi et al., 2018). Neither
// player could gain over 1e-4 of the payoffs' range by leaving it.
Equilibrium Solve(const std::vector<double>& payoffs, int rows);

}  // namespace troupe::league
