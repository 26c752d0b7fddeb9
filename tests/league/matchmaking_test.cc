#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "league/opponents.h"
#include "tests/support/league.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pair;

constexpr int64_t kMain = -1;

auto Share(int64_t player, double share) { return Pair(player, DoubleNear(share, 0.004)); }

std::map<int64_t, double> SharesOf(const LeagueRig& rig, int learner = 0) {
  constexpr int kDraws = 2000;
  const league::Odds odds = league::OpponentsOf(rig.open->pool(), {learner, 0}, 0);
  std::map<int64_t, double> shares;
  for (int draw = 0; draw < kDraws; ++draw)
    shares[odds.Draw((draw + 0.5) / kDraws)] += 1.0 / kDraws;
  return shares;
}

TEST(Matchmaking, HasTheFourWeightings) {
  EXPECT_DOUBLE_EQ(league::WeightOf(v1::WEIGHTING_SQUARED, 0.25), 0.5625);
  EXPECT_DOUBLE_EQ(league::WeightOf(v1::WEIGHTING_VARIANCE, 0.25), 0.1875);
  EXPECT_DOUBLE_EQ(league::WeightOf(v1::WEIGHTING_LINEAR, 0.25), 0.75);
  EXPECT_DOUBLE_EQ(league::WeightOf(v1::WEIGHTING_CAPPED, 0.25), 0.5);
}

TEST(Matchmaking, PrioritisesThoseItLosesToAndNeverMeetsOneWhoIsHeldOut) {
  LeagueRig rig(
      "matchmaking: pfsp, weighting: linear, members: {bot: {player: random, held_out: true}}");
  rig.Grow(3);
  rig.Enter("bot");
  rig.Result(kMain, 1, 1);
  rig.Result(2, kMain, 1);
  rig.Round();
  // A tenth is spread evenly, and one that it has not met counts as an equal.
  const double even = 0.8 * 0.1 / 3;
  EXPECT_THAT(SharesOf(rig), ElementsAre(Share(kMain, 0.2), Share(1, even + 0.002),
                                         Share(2, even + 0.478), Share(3, even + 0.24)));
}

TEST(Matchmaking, ForgetsOldResultsByAHundredthAGame) {
  LeagueRig rig("matchmaking: pfsp");
  rig.Grow(1);
  rig.Result(kMain, 1, 1, 5000);
  rig.Result(kMain, 1, 0, 69);
  rig.Round();
  EXPECT_NEAR(rig.open->pool().FormOf(kMain, 1).win_rate(), 0.5, 0.002);
}

TEST(Matchmaking, GivesEachOfAlphaStarsRolesItsOpponents) {
  LeagueRig rig("matchmaking: alphastar");
  rig.Snapshot(0);
  rig.Snapshot(1);
  rig.Round();
  const auto after = [&](int learner, int64_t opponent, double win_rate) {
    rig.Result(-1 - learner, opponent, win_rate);
    rig.Round();
    return SharesOf(rig, learner);
  };
  after(0, 1, 0.9);
  EXPECT_THAT(after(0, 2, 0.9), ElementsAre(Share(kMain, 0.5), Share(1, 0.25), Share(2, 0.25)));
  EXPECT_THAT(after(0, 1, 0.6),
              ElementsAre(Share(kMain, 0.35), Share(1, 0.15 + 0.447), Share(2, 0.053)))
      << "forgotten";
  after(0, 1, 0.2);
  EXPECT_THAT(after(0, 2, 0.2), ElementsAre(Share(kMain, 0.35), Share(1, 0.25), Share(2, 0.4)))
      << "exploited";
  EXPECT_THAT(after(1, kMain, 0.2), ElementsAre(Share(kMain, 1)));
  EXPECT_THAT(after(1, kMain, 0.05), ElementsAre(Share(1, 1)));
  EXPECT_THAT(after(2, 1, 0), ElementsAre(Share(1, 0.5), Share(2, 0.5)));
}

TEST(Matchmaking, AlternatesSeatsAndSparesSlotsForEvaluationOnlyWhileThereAreGaps) {
  LeagueRig rig("matchmaking: uniform, self_play: 0");
  rig.Grow(2);
  const auto slots_by_seat = [&] {
    std::map<std::vector<bool>, int> slots;
    const v1::ConsultResponse answer = rig.Round();
    for (const v1::Match& match : answer.matches())
      slots[{match.learns().begin(), match.learns().end()}] += match.slots();
    return slots;
  };
  using Seats = std::vector<bool>;
  EXPECT_THAT(slots_by_seat(),
              ElementsAre(Pair(Seats{false, false}, 8), Pair(Seats{false, true}, 28),
                          Pair(Seats{true, false}, 28)));
  rig.Result(1, 2, 0.5, 16);
  rig.Result(2, 1, 0.5, 16);
  EXPECT_THAT(slots_by_seat(),
              ElementsAre(Pair(Seats{false, true}, 32), Pair(Seats{true, false}, 32)));
}

TEST(Matchmaking, DrawsEachSideFromItsOwnPoolAndTeammatesTogetherOnlyIfTold) {
  for (const bool share : {true, false}) {
    LeagueRig rig(absl::StrCat("matchmaking: uniform, self_play: 0, teammates_share: ",
                               share ? "true" : "false"),
                  "env: {name: mpe/simple_tag}");
    rig.Grow(10);
    size_t most_hunters = 0;
    const v1::ConsultResponse answer = rig.Round();
    for (const v1::Match& match : answer.matches()) {
      most_hunters = std::max(most_hunters,
                              std::set(match.players().begin(), match.players().end() - 1).size());
      for (int agent = 0; agent < 4; ++agent) {
        const int64_t player = match.players(agent);
        EXPECT_EQ(Live::Is(player) ? Live::Of(player, 2).side : rig.open->pool().Find(player)->side,
                  agent / 3);
      }
    }
    EXPECT_EQ(most_hunters > 1, !share);
  }
}

TEST(Matchmaking, FillsOnlySomeOfManySeatsFromThePoolAndHasATeamLearnerLearnFromOne) {
  for (const auto& [algorithm, learning] : {std::pair("ippo", 5), {"vdn", 1}}) {
    LeagueRig rig("matchmaking: uniform, self_play: 0, pool_teams: 2",
                  "env: {name: mpe/simple_spread, params: {N: 7}}", algorithm);
    rig.Grow(1);
    const v1::ConsultResponse answer = rig.Round();
    for (const v1::Match& match : answer.matches()) {
      EXPECT_EQ(std::ranges::count(match.players(), 1), 2);
      EXPECT_EQ(std::ranges::count(match.learns(), true), learning);
    }
  }
}

TEST(Matchmaking, TrainsOnlyTheSideThatHasFixedOpponents) {
  LeagueRig rig("matchmaking: members, members: {prey: {player: random, agents: agent_0}}",
                "env: {name: mpe/simple_tag}");
  rig.Enter("prey");
  const v1::ConsultResponse answer = rig.Round();
  ASSERT_EQ(answer.matches_size(), 8);
  for (const v1::Match& match : answer.matches())
    EXPECT_THAT(match.learns(), ElementsAre(true, true, true, false));
}

}  // namespace

}  // namespace troupe
