#include "league/opponents.h"

#include <algorithm>
#include <numeric>

#include "absl/functional/function_ref.h"

namespace troupe::league {
namespace {

constexpr int kMain = 0;

enum class Among : uint8_t { kAll, kMains, kExploiters };

// One side, as a learner finds it.
class Rivals {
 public:
  Rivals(const Pool& pool, Live live, int side)
      : pool_(pool),
        sides_(pool.charter().sides_size()),
        player_(live.Player(sides_)),
        side_(side) {}

  double AgainstMain() const { return WinRate(Live{kMain, side_}.Player(sides_)); }

  // 1 if there is nobody.
  double Worst(Among among) const {
    double worst = 1;
    ForEach(among, [&](const Member& member) { worst = std::min(worst, WinRate(member.id)); });
    return worst;
  }

  void AddLive(double share, int learner, Odds& odds) const {
    odds.Add(share, {Live{learner, side_}.Player(sides_)}, {1});
  }

  void AddMixture(double share, Odds& odds) const {
    Add(share, Among::kAll, [](const Member& member) { return member.weight; }, odds);
  }

  void AddPrioritised(double share, Among among, v1::Weighting weighting, Odds& odds) const {
    // Or else one that it has beaten would never be met again, and forgetting would go unseen.
    constexpr double kEvenShare = 0.1;
    Add(share * kEvenShare, among, [](const Member& member) { return member.weight; }, odds);
    Add(
        share * (1 - kEvenShare), among,
        [&](const Member& member) {
          return member.weight * WeightOf(weighting, WinRate(member.id));
        },
        odds);
  }

 private:
  double WinRate(int64_t opponent) const { return pool_.FormOf(player_, opponent).win_rate(); }

  void ForEach(Among among, absl::FunctionRef<void(const Member&)> visit) const {
    for (const Member& member : pool_.members()) {
      if (member.side != side_ || member.held_out) continue;
      if (among == Among::kAll ||
          (among == Among::kMains ? member.learner == kMain : member.learner > kMain))
        visit(member);
    }
  }

  void Add(double share, Among among, absl::FunctionRef<double(const Member&)> weigh,
           Odds& odds) const {
    std::vector<int64_t> players;
    std::vector<double> weights;
    ForEach(among, [&](const Member& member) {
      players.push_back(member.id);
      weights.push_back(weigh(member));
    });
    odds.Add(share, players, weights);
  }

  const Pool& pool_;
  int sides_;
  int64_t player_;
  int side_;
};

// The rules of Vinyals et al. (2019).
void AddByRole(const Rivals& rivals, v1::LearnerRole role, Odds& odds) {
  // The main learner as it is, unless that is too strong to learn from.
  const auto add_main = [&](double share, double hopeless) {
    if (rivals.AgainstMain() > hopeless) {
      rivals.AddLive(share, kMain, odds);
    } else {
      rivals.AddPrioritised(share, Among::kMains, v1::WEIGHTING_VARIANCE, odds);
    }
  };
  if (role == v1::LEARNER_ROLE_MAIN_EXPLOITER) {
    add_main(1, /*hopeless=*/0.1);
  } else if (role == v1::LEARNER_ROLE_LEAGUE_EXPLOITER) {
    rivals.AddPrioritised(1, Among::kAll, v1::WEIGHTING_CAPPED, odds);
  } else {
    rivals.AddPrioritised(0.5, Among::kAll, v1::WEIGHTING_SQUARED, odds);
    const bool exploited = rivals.Worst(Among::kExploiters) < 0.3;
    const bool checks = exploited || rivals.Worst(Among::kMains) < 0.7;
    if (checks)
      rivals.AddPrioritised(0.15, exploited ? Among::kExploiters : Among::kMains,
                            v1::WEIGHTING_SQUARED, odds);
    add_main(checks ? 0.35 : 0.5, /*hopeless=*/0.3);
  }
}

}  // namespace

int64_t Odds::Draw(double uniform) const {
  const auto found = std::ranges::upper_bound(sums_, uniform * sums_.back());
  return players_[std::min<size_t>(found - sums_.begin(), players_.size() - 1)];
}

void Odds::Add(double share, absl::Span<const int64_t> players, absl::Span<const double> weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  for (size_t i = 0; share > 0 && i < players.size(); ++i) {
    const double chance = total > 0 ? weights[i] / total : 1 / static_cast<double>(players.size());
    sums_.push_back((empty() ? 0 : sums_.back()) + share * chance);
    players_.push_back(players[i]);
  }
}

double WeightOf(v1::Weighting weighting, double win_rate) {
  switch (weighting) {
    case v1::WEIGHTING_VARIANCE:
      return win_rate * (1 - win_rate);
    case v1::WEIGHTING_LINEAR:
      return 1 - win_rate;
    case v1::WEIGHTING_CAPPED:
      return std::min(0.5, 1 - win_rate);
    default:
      return (1 - win_rate) * (1 - win_rate);
  }
}

Odds OpponentsOf(const Pool& pool, Live live, int side) {
  const v1::LeagueConfig& config = pool.charter().config().league();
  const Rivals rivals(pool, live, side);
  Odds odds;
  switch (config.matchmaking()) {
    case v1::MATCHMAKING_UNIFORM:
    case v1::MATCHMAKING_PFSP:
      rivals.AddLive(config.self_play(), live.learner, odds);
      if (config.matchmaking() == v1::MATCHMAKING_PFSP) {
        rivals.AddPrioritised(1 - config.self_play(), Among::kAll, config.weighting(), odds);
      } else {
        rivals.AddMixture(1 - config.self_play(), odds);
      }
      break;
    case v1::MATCHMAKING_PSRO:
    case v1::MATCHMAKING_MEMBERS:
      rivals.AddMixture(1, odds);
      break;
    case v1::MATCHMAKING_ALPHASTAR:
      AddByRole(rivals, pool.charter().learners(live.learner).role(), odds);
      break;
    default:
      break;
  }
  return odds;
}

double WorstWinRate(const Pool& pool, int learner) {
  const v1::Charter& charter = pool.charter();
  const bool hunts_main = charter.learners(learner).role() == v1::LEARNER_ROLE_MAIN_EXPLOITER;
  double worst = 1;
  for (int own = 0; own < charter.sides_size(); ++own) {
    for (int side = 0; side < charter.sides_size(); ++side) {
      if (side == own && std::ranges::count(charter.teams(), side, &v1::Team::side) == 1) continue;
      const Rivals rivals(pool, {learner, own}, side);
      worst = std::min(worst, hunts_main ? rivals.AgainstMain() : rivals.Worst(Among::kAll));
    }
  }
  return worst;
}

}  // namespace troupe::league
