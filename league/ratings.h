// Bradley-Terry ratings, on the Elo scale.
#pragma once

#include <vector>

#include "absl/types/span.h"

namespace troupe::league {

// All the games between two players, who are numbered from 0.
struct Meeting {
  int player;
  int opponent;
  double games;
  double win_rate;  // the player's, with a draw as a half
};

struct Ratings {
  std::vector<double> elo;     // of each player, against player 0's
  std::vector<double> errors;  // of each that was asked for, against the mean of those
};

// The likeliest ratings, so the order of games plays no part. A weak prior keeps one who never
// loses finite. Time is linear in the players, if each has met only those of a changing panel.
Ratings Rate(int players, absl::Span<const Meeting> meetings, absl::Span<const int> asked);

}  // namespace troupe::league
