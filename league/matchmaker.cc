#include "league/matchmaker.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/league_settings.h"
#include "league/opponents.h"

namespace troupe::league {
namespace {

class Matchmaker {
 public:
  Matchmaker(const Pool& pool, RandomStream random)
      : pool_(pool),
        charter_(pool.charter()),
        config_(charter_.config().league()),
        teams_(charter_.teams_size()),
        random_(random) {}

  std::vector<v1::Match> matches() && { return std::move(matches_); }

  void Train(int learner, int slots) {
    std::vector<int> homes = HomesOf(learner);
    std::ranges::rotate(homes, homes.begin() + random_.Below(homes.size()));
    const int count = std::min(slots, config_.line_ups());
    const auto turns = static_cast<int>(homes.size());
    // A team's line-ups draw from evenly spaced points, so that a few stand well for the odds.
    const double offset = random_.Uniform();
    for (int i = 0; i < count; ++i) {
      const int stratum = i / turns;
      const int strata = (count - i % turns + turns - 1) / turns;
      Seat(learner, homes[i % turns], (stratum + offset) / strata, NewMatch(slots, i, count));
    }
  }

  void Evaluate(std::vector<PayoffTable::Pair> gaps, int slots) {
    const int count = std::min({slots, config_.line_ups(), static_cast<int>(gaps.size())});
    for (int i = 0; i < count; ++i) {
      // At random, as the results of the rounds in play are not in yet.
      std::swap(gaps[i], gaps[i + random_.Below(gaps.size() - i)]);
      Seat(*pool_.Find(gaps[i].first), *pool_.Find(gaps[i].second), NewMatch(slots, i, count));
    }
  }

 private:
  int SideOf(int team) const { return charter_.teams(team).side(); }
  int64_t PlayerOf(int learner, int team) const {
    return Live{learner, SideOf(team)}.Player(charter_.sides_size());
  }

  const Odds& OddsOf(int learner, int home, int team) {
    const std::pair key(PlayerOf(learner, home), SideOf(team));
    if (!odds_.contains(key))
      odds_[key] = OpponentsOf(pool_, {learner, SideOf(home)}, SideOf(team));
    return odds_[key];
  }

  // The teams that have someone to play against, or else all.
  std::vector<int> HomesOf(int learner) {
    std::vector<int> homes;
    std::vector<int> all;
    for (int home = 0; home < teams_; ++home) {
      bool opposed = false;
      for (int away = 1; away <= PoolTeams() && !opposed; ++away)
        opposed = !OddsOf(learner, home, (home + away) % teams_).empty();
      if (opposed) homes.push_back(home);
      all.push_back(home);
    }
    return homes.empty() ? all : homes;
  }

  int PoolTeams() const { return config_.has_pool_teams() ? config_.pool_teams() : teams_ - 1; }

  // Number `index` of `count` that share `slots`.
  v1::Match& NewMatch(int64_t slots, int index, int count) {
    v1::Match& match = matches_.emplace_back();
    match.set_slots(static_cast<int>(slots * (index + 1) / count - slots * index / count));
    match.mutable_players()->resize(charter_.agents_size());
    match.mutable_learns()->resize(charter_.agents_size());
    return match;
  }

  // The teams that follow `home` are drawn, and the learner plays any that are left.
  void Seat(int learner, int home, double first_draw, v1::Match& match) {
    bool drawn = false;
    for (int away = 0; away < teams_; ++away) {
      const int team = (home + away) % teams_;
      const bool draws = away > 0 && away <= PoolTeams() && !OddsOf(learner, home, team).empty();
      int64_t player = PlayerOf(learner, team);
      for (bool first = true; const int agent : charter_.teams(team).agents()) {
        if (draws && (std::exchange(first, false) || !config_.teammates_share()))
          player = OddsOf(learner, home, team)
                       .Draw(std::exchange(drawn, true) ? random_.Uniform() : first_draw);
        match.set_players(agent, player);
        match.set_learns(
            agent, player == PlayerOf(learner, team) && (away == 0 || !charter_.one_team_learns()));
      }
    }
  }

  // One team is surely `first`'s and a later one `second`'s. Each other goes to either of them that
  // can play it, or else to the main learner.
  void Seat(const Member& first, const Member& second, v1::Match& match) {
    int early = 0;
    int late = 0;
    while (early >= late || SideOf(early) != first.side || SideOf(late) != second.side) {
      early = static_cast<int>(random_.Below(teams_));
      late = static_cast<int>(random_.Below(teams_));
    }
    for (int team = 0; team < teams_; ++team) {
      const bool firsts = SideOf(team) == first.side && team != late &&
                          (team == early || SideOf(team) != second.side || random_.Below(2) == 0);
      const int64_t player = firsts                        ? first.id
                             : SideOf(team) == second.side ? second.id
                                                           : PlayerOf(0, team);
      for (const int agent : charter_.teams(team).agents()) match.set_players(agent, player);
    }
  }

  const Pool& pool_;
  const v1::Charter& charter_;
  const v1::LeagueConfig& config_;
  const int teams_;
  RandomStream random_;
  std::map<std::pair<int64_t, int>, Odds> odds_;  // by the learner's player, and the other side
  std::vector<v1::Match> matches_;
};

}  // namespace

std::vector<v1::Match> MakeMatches(const Pool& pool, absl::Span<const PayoffTable::Pair> gaps,
                                   RandomStream random) {
  const v1::Charter& charter = pool.charter();
  const v1::LeagueConfig& config = charter.config().league();
  Matchmaker matchmaker(pool, random);
  const int main_slots = charter.learners(0).slots();
  const int spared =
      gaps.empty() ? 0
                   : std::min(main_slots - 1,
                              static_cast<int>(std::ceil(main_slots * config.evaluation_share())));
  matchmaker.Train(/*learner=*/0, main_slots - spared);
  matchmaker.Evaluate({gaps.begin(), gaps.end()}, spared);
  for (int learner = 1; learner < charter.learners_size(); ++learner)
    matchmaker.Train(learner, charter.learners(learner).slots());
  return std::move(matchmaker).matches();
}

}  // namespace troupe::league
