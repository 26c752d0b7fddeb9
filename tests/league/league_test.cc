#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "league/league.h"
#include "league/office.h"
#include "league/standings.h"
#include "tests/support/league.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// Rounds until the league orders a snapshot of that learner.
int RoundsToOrder(LeagueRig& rig, int learner, v1::Order* given = nullptr) {
  for (int rounds = 1; rounds < 100; ++rounds) {
    const v1::ConsultResponse answer = rig.Round();
    const auto order = std::ranges::find(answer.orders(), learner, &v1::Order::learner);
    if (order == answer.orders().end()) continue;
    if (given != nullptr) *given = *order;
    return rounds;
  }
  return -1;
}

TEST(League, CountsAReportThatIsSentTwiceOnceEvenAcrossARestart) {
  LeagueRig rig("matchmaking: pfsp");
  rig.Grow(2);
  rig.Snapshot();
  rig.Result(1, 2, 0.75, 8);
  const v1::ConsultRequest report = rig.NextReport();
  Must(rig.open->Consult(report));
  Must(rig.open->Consult(report));
  rig.Reopen();
  Must(rig.open->Consult(report));
  EXPECT_THAT(rig.Members(), ElementsAre(1, 2, 3));
  EXPECT_EQ(rig.open->pool().table().Of({1, 2}).games, 8);
  EXPECT_EQ(rig.Count("SELECT steps FROM clock"), 3 * 640);

  v1::ConsultRequest of_a_new_learner = report;
  of_a_new_learner.set_incarnation(2);
  Must(rig.open->Consult(of_a_new_learner));
  EXPECT_EQ(rig.open->pool().table().Of({1, 2}).games, 16);
}

TEST(League, GoesOnAfterARestartWithItsPoolPayoffsRatingsAndSchedule) {
  std::vector<std::string> histories;
  for (const bool restarts : {false, true}) {
    LeagueRig rig("matchmaking: pfsp, snapshot_steps: 3200, capacity: 4, panel: 3");
    std::string& history = histories.emplace_back();
    for (int round = 0; round < 40; ++round) {
      const v1::ConsultResponse answer = rig.Round();
      if (!answer.orders().empty()) rig.Snapshot();
      for (const v1::Match& match : answer.matches()) {
        history += match.ShortDebugString();
        if (match.players(0) != match.players(1))
          rig.Result(match.players(0), match.players(1), round % 3 / 2.0, 6);
      }
      if (restarts) rig.Reopen();
    }
    history += Must(league::Review(rig.open->archive(), rig.charter)).ShortDebugString();
    EXPECT_EQ(rig.Count("SELECT count(*) FROM members"), 8);
    EXPECT_GT(rig.Count("SELECT count(rating) FROM members"), 3);
  }
  EXPECT_EQ(histories[0], histories[1]);
}

TEST(League, ThinsAFullPoolEvenlyAndKeepsItsEndsItsFixedMembersAndAllLineage) {
  LeagueRig rig("matchmaking: uniform, capacity: 9, members: {rock: {player: 'always:0'}}");
  rig.Enter("rock");
  rig.Grow(200);
  const std::vector<int64_t> members = rig.Members();
  ASSERT_THAT(members, SizeIs(10));
  EXPECT_THAT((std::vector{members[0], members[1], members[9]}), ElementsAre(1, 2, 201));
  for (int i = 2; i < 10; ++i) EXPECT_LT(members[i] - members[i - 1], 2 * 200 / 7);
  EXPECT_EQ(rig.Count("SELECT count(*) FROM snapshots"), 9);
  EXPECT_EQ(rig.Count("SELECT count(*) FROM members WHERE parent = id - 1"), 199);
}

TEST(League, KeepsOnlyThePanelsPayoffsInMemoryHoweverLargeThePool) {
  LeagueRig rig("matchmaking: pfsp, capacity: 10000, panel: 5, games_per_pair: 1");
  for (int round = 0; round < 300; ++round) {
    for (const auto& [first, second] : rig.open->pool().Gaps()) rig.Result(first, second, 0.5, 1);
    rig.Grow(1);
  }
  EXPECT_THAT(rig.Members(), SizeIs(300));
  EXPECT_LE(rig.open->pool().table().tallies().size(), 5 * 4);
  EXPECT_GT(rig.Count("SELECT count(*) FROM payoffs"), 2000);
}

TEST(League, DropsResultsOfMembersThatItNeverHad) {
  LeagueRig rig("matchmaking: pfsp");
  rig.Grow(2);
  rig.Result(2, 3, 1);
  rig.Result(3, 2, 1);
  rig.Round();
  EXPECT_EQ(rig.Count("SELECT count(*) FROM payoffs"), 0);
}

TEST(League, StoresEqualWeightsOnceAndKeepsThemWhileAnyMemberHasThem) {
  LeagueRig rig("matchmaking: uniform, capacity: 2");
  for (int i = 0; i < 4; ++i) {
    rig.snapshots = 0;
    rig.Grow(1);
  }
  EXPECT_EQ(rig.Count("SELECT count(*) FROM snapshots"), 1);
  EXPECT_TRUE(rig.open->archive().Weights(rig.open->archive().ContentOf(4).weights_sha256()).ok());
}

TEST(League, WantsEachFixedMemberOnceAndDropsOneThatIsNoLongerListed) {
  LeagueRig rig("matchmaking: members, members: {a: {player: random}, b: {player: 'always:1'}}");
  EXPECT_THAT(rig.Round().wanted(), ElementsAre("a", "b"));
  for (const char* member : {"a", "b"}) rig.Enter(member);
  EXPECT_THAT(rig.Round().wanted(), IsEmpty());
  rig.Configure("matchmaking: members, members: {a: {player: random}, b: {player: 'always:2'}}");
  EXPECT_THAT(rig.Round().wanted(), ElementsAre("b"));
  EXPECT_THAT(rig.Members(), ElementsAre(1, 2)) << "in case the new one cannot be read";
  rig.Enter("b");
  rig.Round();
  EXPECT_THAT(rig.Members(), ElementsAre(1, 3));
  EXPECT_EQ(RoundsToOrder(rig, 0), -1);
}

TEST(League, SolvesForAnEquilibriumOnlyOnceTheTableIsWholeAndOnlyThenStartsTheClock) {
  LeagueRig rig("matchmaking: psro, snapshot_steps: 1920");
  rig.Grow(2);
  EXPECT_EQ(RoundsToOrder(rig, 0), -1);
  EXPECT_EQ(rig.open->pool().Find(1)->weight, 1);
  rig.Result(2, 1, 0.9);
  rig.Result(1, 2, 0.1);
  v1::Order order;
  EXPECT_EQ(RoundsToOrder(rig, 0, &order), 3);
  EXPECT_TRUE(order.reset());
  EXPECT_NEAR(rig.open->pool().Find(2)->weight, 1, 1e-6);
}

TEST(League, WorksOutAGameTreesPayoffsMixtureAndExploitabilityWithoutAMatch) {
  const std::string members =
      "matchmaking: psro, members: {paper: {player: 'always:1'}, rock: {player: 'always:0'}";
  LeagueRig rig(members + "}", "env: {name: matrix/rock_paper_scissors}");
  for (const char* member : {"paper", "rock"}) rig.Enter(member);
  EXPECT_NEAR(rig.Round().exploitability(), 1, 1e-4);
  rig.Configure(members + ", scissors: {player: 'always:2'}}",
                "env: {name: matrix/rock_paper_scissors}");
  rig.Enter("scissors");
  EXPECT_NEAR(rig.Round().exploitability(), 0, 1e-4);
  const v1::Standings standings = Must(league::Review(rig.open->archive(), rig.charter));
  EXPECT_EQ(standings.table(0).win_rates(1), 1);
  EXPECT_EQ(standings.table(0).margins(2), -2);
  EXPECT_NEAR(standings.members(2).rating(), 0, 1e-3) << "a cycle has no best";
}

TEST(League, SnapshotsARoleEarlyOnlyIfItBeatsThoseItIsToBeat) {
  for (const double win_rate : {0.6, 0.8}) {
    LeagueRig rig("matchmaking: alphastar, snapshot_steps: 3200");
    for (int learner = 0; learner < 3; ++learner) rig.Snapshot(learner);
    rig.Round();
    for (const int64_t member : rig.Members()) rig.Result(-1, member, win_rate);
    EXPECT_EQ(RoundsToOrder(rig, 0), win_rate > 0.7 ? 4 : 9);

    rig.Snapshot(1, /*reset=*/true);
    rig.Round();
    rig.Result(-2, -1, win_rate);
    EXPECT_EQ(RoundsToOrder(rig, 1), win_rate > 0.7 ? 4 : 9);
  }
}

TEST(League, ResetsAMainExploiterAlwaysALeagueExploiterSometimesAndTheMainNever) {
  LeagueRig rig("matchmaking: alphastar, snapshot_steps: 1, capacity: 6");
  std::vector<int> resets(3);
  for (int round = 0; round < 400; ++round) {
    const v1::ConsultResponse answer = rig.Round();
    for (const v1::Order& order : answer.orders()) {
      resets[order.learner()] += order.reset() ? 1 : 0;
      rig.Snapshot(order.learner(), order.reset());
    }
  }
  EXPECT_THAT(resets, ElementsAre(0, 400, testing::AllOf(testing::Gt(70), testing::Lt(130))));
  EXPECT_EQ(rig.Count("SELECT count(parent) FROM members WHERE learner = 'main_exploiter'"), 0);
}

TEST(Office, RefusesAReportThatMakesNoSenseAndChangesNothing) {
  LeagueRig rig("matchmaking: pfsp");
  rig.open.reset();
  Metrics metrics;
  league::Office office(rig.folder.path(), metrics);
  using Report = v1::ConsultRequest;
  for (const auto& spoil : std::vector<std::function<void(Report&)>>{
           [](Report& report) { report.mutable_charter()->set_pool("../../elsewhere/"); },
           [](Report& report) { report.mutable_charter()->mutable_teams(1)->set_side(3); },
           [](Report& report) { report.mutable_charter()->mutable_teams(1)->set_agents(0, 9); },
           [](Report& report) { report.mutable_charter()->clear_learners(); },
           [](Report& report) {
             report.mutable_charter()->mutable_config()->mutable_league()->set_line_ups(0);
           },
           [](Report& report) { report.mutable_results(0)->set_points(NAN); },
           [](Report& report) { report.mutable_results(0)->set_first(-2); },
           [](Report& report) { report.mutable_entrants(0)->set_side(1); },
           [](Report& report) { report.mutable_entrants(0)->mutable_weights()->back() ^= 1; }}) {
    rig.Snapshot();
    rig.Result(-1, 1, 0.5);
    Report report = rig.NextReport();
    spoil(report);
    EXPECT_TRUE(absl::IsInvalidArgument(office.Consult(report).status()));
  }
  rig.Snapshot();
  EXPECT_EQ(Must(office.Consult(rig.NextReport())).pool_size(), 1);
}

TEST(Office, LeavesAFileThatIsNoPoolOrANewerOneAsItIs) {
  LeagueRig rig("matchmaking: pfsp");
  rig.Count("PRAGMA user_version = 2");
  EXPECT_THAT(ErrorOf(league::League::Open(rig.path(), rig.charter)),
              HasSubstr("is a pool of version 2"));
  const Path other = rig.folder.path() / "other.sqlite";
  const std::string text(4096, 'x');
  Must(ReplaceFile(other, text));
  EXPECT_THAT(ErrorOf(league::League::Open(other, rig.charter)),
              HasSubstr("other.sqlite: file is not a database"));
  EXPECT_EQ(Must(ReadFile(other)), text);
}

}  // namespace

}  // namespace troupe
