#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/document.h"
#include "core/league_settings.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "play/league_plan.h"
#include "play/referee.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

absl::StatusOr<RunPlan> Plan(std::string_view env, std::string_view more) {
  return PlanFromYaml(absl::StrCat("env: {name: ", env, "}\nalgorithm: {name: ippo}\n", more));
}

std::vector<std::string> TeamsOf(const RunPlan& plan) {
  std::vector<std::string> teams(plan.teams.size());
  for (size_t t = 0; const Team& team : plan.teams.all)
    teams[t++] = absl::StrCat(team.name, ":", team.agents.size(), ":", plan.teams.sides[team.side]);
  return teams;
}

TEST(Teams, FollowFromNamesAndShareASideIfTheyShareAPolicy) {
  EXPECT_THAT(TeamsOf(Must(Plan("poker/kuhn", ""))),
              ElementsAre("player_0:1:player", "player_1:1:player"));
  EXPECT_THAT(TeamsOf(Must(Plan("mpe/simple_tag", ""))),
              ElementsAre("adversary:3:adversary", "agent:1:agent"));
  EXPECT_THAT(TeamsOf(Must(Plan("poker/kuhn", "policies: {a: {agents: '*0'}, b: {agents: '*1'}}"))),
              ElementsAre("player_0:1:a", "player_1:1:b"));
  EXPECT_THAT(TeamsOf(Must(Plan("mpe/simple_tag",
                                "league: {matchmaking: pfsp, teams: {x: {agents: ['*_0']}, y: "
                                "{agents: ['*_1', '*_2']}}}"))),
              ElementsAre("x:2:adversary", "y:2:adversary"));
}

TEST(LeagueSettings, ThatCannotWorkAreRefusedWithTheirLineAndTheCause) {
  for (const auto& [league, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "league.matchmaking is required"},
           {"capacity: 5", "no effect unless league.matchmaking is"},
           {"matchmaking: pfps", "did you mean \"pfsp\""},
           {"matchmaking: members", "nobody to play"},
           {"matchmaking: psro, capacity: 513", "up to 512"},
           {"matchmaking: psro, panel: 5", "no effect unless the meta-solver"},
           {"matchmaking: psro, exact_payoffs: false, evaluation_share: 0",
            "needs evaluation matches"},
           {"matchmaking: pfsp, pool_teams: 1", "more than two teams"},
           {"matchmaking: pfsp, score: retrun", "did you mean \"return\""},
           {"matchmaking: pfsp, teams: {all: {agents: '*'}}", "at least two teams"},
           {"matchmaking: pfsp, teams: {a: {agents: '*0'}}", "player_1 has no team"},
           {"matchmaking: pfsp, teams: {a: {agents: '*0'}, b: {agents: '*'}}",
            "player_0 is in both"},
           {"matchmaking: pfsp, members: {a: {player: 'always:2'}}",
            "always:2 does not suit player_0"},
           {"matchmaking: pfsp, members: {a: {player: 'always:x'}}", "is no script"},
           {"matchmaking: pfsp, members: {main-3: {player: random}}", "rename"},
           {"matchmaking: alphastar, exploiter_share: 0.01", "no environment"}}) {
    const std::string error = ErrorOf(Plan("poker/kuhn", "league: {" + league + "}"));
    EXPECT_THAT(error, HasSubstr(cause));
    EXPECT_THAT(error, HasSubstr("run.yaml:3"));
  }
}

TEST(LeagueSettings, RefuseResetsThatComeBeforeAReplayIsWarm) {
  EXPECT_THAT(ErrorOf(PlanFromYaml("env: {name: poker/kuhn}\nalgorithm: {name: iql}\ntotal_steps: "
                                   "1e5\nleague: {matchmaking: psro}")),
              HasSubstr("every 2000 steps would never get past"));
}

TEST(LeagueSettings, ReadBackAsTheyWereResolved) {
  for (const char* matchmaking : {"latest", "uniform", "pfsp", "psro", "alphastar", "members"}) {
    for (const char* env : {"poker/kuhn", "mpe/simple_tag"}) {
      const std::string resolved =
          Must(Plan(env, absl::StrCat("league: {matchmaking: ", matchmaking,
                                      ", members: {a: {player: random}}}")))
              .ResolvedYaml();
      EXPECT_EQ(Must(PlanFromYaml(resolved)).ResolvedYaml(), resolved);
    }
  }
}

TEST(LeagueSettings, LeaveTheMonitorOnlyWhatOpponentsCannotMove) {
  const v1::MonitorConfig monitor =
      Must(Plan("poker/kuhn", "league: {matchmaking: pfsp}")).config.monitor();
  EXPECT_THAT(monitor.signals(), ElementsAre(v1::SIGNAL_KIND_OBSERVATION));
  EXPECT_EQ(monitor.beside_size(), 0);
  EXPECT_THAT(
      ErrorOf(Plan("poker/kuhn", "league: {matchmaking: pfsp}\nmonitor: {signals: return}")),
      HasSubstr("only observation"));
}

TEST(Referee, ScoresByReturnsByEachAgentsMetricOrByOneOfTheWholeGame) {
  RunPlan plan = Must(Plan("mpe/simple_tag",
                           "league: {matchmaking: pfsp, teams: {x: {agents: 'adv*', handicap: 1}, "
                           "y: {agents: 'agent*'}}}"));
  plan.env.metrics = {"catches", "won", "won/0", "won/1", "won/2", "won/3"};
  Episodes episodes(plan.env);
  episodes.Resize(1);
  std::ranges::copy(std::vector{1.0F, 2.0F, 6.0F, -5.0F}, episodes.returns().Row<float>(0));
  std::ranges::copy(std::vector{7.0F, 0.25F, 0.0F, 0.0F, 0.0F, 1.0F},
                    episodes.metrics().Row<float>(0));
  const auto scores = [&](const char* score) {
    Referee referee = Must(Referee::For(score, plan.env, plan.teams));
    const absl::Span<const double> own = referee.Scores(episodes, 0);
    return std::vector(own.begin(), own.end());
  };
  EXPECT_THAT(scores("return"), ElementsAre(2, -5));
  EXPECT_THAT(scores("won"), ElementsAre(-1, 1));
  EXPECT_THAT(scores("catches"), ElementsAre(6, 0));
}

}  // namespace

}  // namespace troupe
