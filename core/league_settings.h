// What the league's settings come to, for the learner, the league and the commands alike.
#pragma once

#include <algorithm>
#include <cstdint>

#include "troupe/v1/config.pb.h"

namespace troupe {

inline bool HasLeague(const v1::Config& config) {
  return config.league().matchmaking() != v1::MATCHMAKING_NONE;
}

// Whether the run's result is the pool's mixture, and not its last policies.
inline bool YieldsMixture(const v1::LeagueConfig& league) {
  return league.matchmaking() == v1::MATCHMAKING_PSRO;
}

inline bool SolvesNash(const v1::LeagueConfig& league) {
  return YieldsMixture(league) && league.meta_solver() == v1::META_SOLVER_NASH;
}

inline bool Restarts(const v1::LeagueConfig& league) {
  return YieldsMixture(league) && league.restart();
}

inline int64_t SnapshotSteps(const v1::Config& config) {
  constexpr int64_t kUsualSnapshots = 50;
  return config.league().has_snapshot_steps()
             ? config.league().snapshot_steps()
             : std::max<int64_t>(1, config.total_steps() / kUsualSnapshots);
}

// 1 for a win, a half for a draw and 0 for a loss. `margin` is one score less the other.
inline double PointsFor(double margin, const v1::LeagueConfig& league) {
  return margin > league.draw_margin() ? 1 : margin < -league.draw_margin() ? 0 : 0.5;
}

// A learner's live policies for one side, and the number that league.proto gives them as a player.
struct Live {
  int learner;
  int side;

  static bool Is(int64_t player) { return player < 0; }
  static Live Of(int64_t player, int sides) {
    return {static_cast<int>((-1 - player) / sides), static_cast<int>((-1 - player) % sides)};
  }
  int64_t Player(int sides) const { return -1 - (int64_t{learner} * sides + side); }
};

}  // namespace troupe
