#include "cli/tournament.h"

#include <algorithm>
#include <cmath>

#include "core/league_settings.h"
#include "core/status.h"
#include "play/scores.h"

namespace troupe {

absl::StatusOr<Tournament> Tournament::For(const Match& match, std::unique_ptr<Environment> env,
                                           const Evaluation& evaluation) {
  TROUPE_ASSIGN_OR_RETURN(Referee referee, Referee::For(match.plan.config.league().score(),
                                                        env->spec(), match.plan.teams));
  return Tournament(match, std::move(referee),
                    std::make_unique<Evaluator>(std::move(env), evaluation), evaluation.slots());
}

absl::StatusOr<Episodes> Tournament::Play(absl::Span<const Player* const> seated) {
  TROUPE_ASSIGN_OR_RETURN(const Programme programme,
                          Arrange(match_->plan.env, match_->plan.teams, seated));
  return evaluator_->Play(programme, 0, slots_);
}

absl::StatusOr<Tournament::Outcome> Tournament::Play(const Player& player, int team,
                                                     const Player& others) {
  const Teams& teams = match_->plan.teams;
  if (teams.size() < 2)
    return InvalidArgument(match_->plan.env.name, " has one team, so nobody can play against it");
  TROUPE_ASSIGN_OR_RETURN(const Episodes episodes, Play(Seating(player, team, others)));
  const auto count = static_cast<double>(episodes.rows());
  const double pairing = 1 / count / (teams.size() - 1);
  Outcome outcome;
  double square = 0;
  for (int64_t episode = 0; episode < episodes.rows(); ++episode) {
    const double own = MeanReturn(episodes, episode, teams.all[team].agents);
    outcome.return_mean += own / count;
    square += own * own / count;
    const absl::Span<const double> scores = referee_.Scores(episodes, episode);
    for (int other = 0; other < teams.size(); ++other) {
      if (other == team) continue;
      const double points = PointsFor(scores[team] - scores[other], match_->plan.config.league());
      outcome.wins += points == 1 ? pairing : 0;
      outcome.draws += points == 0.5 ? pairing : 0;
      outcome.others_return += pairing * MeanReturn(episodes, episode, teams.all[other].agents);
    }
  }
  outcome.return_error =
      std::sqrt(std::max(0.0, square - outcome.return_mean * outcome.return_mean) / count);
  return outcome;
}

bool Tournament::CanPlay(const Player& player, int team, const Player& others) const {
  return Arrange(match_->plan.env, match_->plan.teams, Seating(player, team, others)).ok();
}

std::vector<const Player*> Tournament::Seating(const Player& player, int team,
                                               const Player& others) const {
  std::vector<const Player*> seated(match_->plan.env.agent_count(), &others);
  for (const int agent : match_->plan.teams.all[team].agents) seated[agent] = &player;
  return seated;
}

}  // namespace troupe
