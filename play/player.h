// Whoever a user can name to take a seat: a script, a run's result, or members of its pool.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/teams.h"
#include "play/exploitability.h"
#include "play/policy.h"

namespace troupe {

struct Strategy {
  std::string name;  // within the pool that it is from, if any
  double weight = 1;
  std::string script;  // as it was named, unless it is policies
  Repertoire seats;

  bool Plays(absl::Span<const int> agents) const;
  // Those that play `agents`, each once.
  std::vector<PolicyWeights> PoliciesOf(absl::Span<const int> agents) const;
};

// For each episode, a team draws one of the strategies that can play it.
struct Player {
  // `source` is a script, RUN_DIR, or RUN_DIR@ and then latest, mixture or a pattern of members'
  // names. `home` is for scripts in Python. A pool's own such scripts are refused unless its run is
  // `trusted`.
  static absl::StatusOr<Player> Find(const std::string& source, const EnvSpec& spec,
                                     const v1::EnvConfig& home, bool trusted = false);

  // One for each name, if a pattern was given, and otherwise this one.
  std::vector<Player> Split() const;

  // Those that can play all of `agents`, with weights that sum to 1. Fails if there is none.
  absl::StatusOr<std::vector<Strategy>> For(const EnvSpec& spec,
                                            absl::Span<const int> agents) const;

  std::string name;
  std::vector<Strategy> strategies;
};

// `players` has one for each agent.
absl::StatusOr<Programme> Arrange(const EnvSpec& spec, const Teams& teams,
                                  absl::Span<const Player* const> players);

// Of a programme that Arrange accepts. Nothing if Python plays, or teammates draw a strategy
// together.
std::optional<RealizationPlan> Realize(const GameTree& tree, const EnvSpec& spec,
                                       const Teams& teams, absl::Span<const Player* const> players,
                                       Choice choice);

}  // namespace troupe
