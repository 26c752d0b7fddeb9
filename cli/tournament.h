// Plays any players against each other in one run's environment.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/match.h"
#include "play/evaluate.h"
#include "play/referee.h"

namespace troupe {

// Every game of it has the same episodes.
class Tournament {
 public:
  // Of one team, against the others in turn.
  struct Outcome {
    double wins = 0;  // shares
    double draws = 0;
    double return_mean = 0;
    double return_error = 0;  // its standard error
    double others_return = 0;

    double win_rate() const { return wins + draws / 2; }
  };

  // `match` must outlive it.
  static absl::StatusOr<Tournament> For(const Match& match, std::unique_ptr<Environment> env,
                                        const Evaluation& evaluation);

  const Match& match() const { return *match_; }

  // `seated` has one for each agent.
  absl::StatusOr<Episodes> Play(absl::Span<const Player* const> seated);
  // `player` takes one team, and `others` the rest. Fails with kInvalidArgument if either cannot.
  absl::StatusOr<Outcome> Play(const Player& player, int team, const Player& others);
  bool CanPlay(const Player& player, int team, const Player& others) const;

 private:
  Tournament(const Match& match, Referee referee, std::unique_ptr<Evaluator> evaluator, int slots)
      : match_(&match),
        referee_(std::move(referee)),
        evaluator_(std::move(evaluator)),
        slots_(slots) {}

  std::vector<const Player*> Seating(const Player& player, int team, const Player& others) const;

  const Match* match_;
  Referee referee_;
  std::unique_ptr<Evaluator> evaluator_;
  int slots_;
};

}  // namespace troupe
