#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "envs/registry.h"
#include "envs/social/welfare.h"
#include "play/evaluate.h"
#include "play/rollout.h"
#include "play/scores.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;

constexpr const char* kCooperate = "script:always_cooperate";
constexpr const char* kDefect = "script:always_defect";
constexpr const char* kTitForTat = "script:tit_for_tat";

LineUp Seated(const std::vector<std::string>& players) {
  LineUp line_up;
  line_up.reserve(players.size());
  for (const std::string& player : players) line_up.push_back(Must(ScriptedSeat(player, {})));
  return line_up;
}

struct Result {
  std::vector<double> returns;
  std::map<std::string, double> metrics;
  double length;
};

Result Meet(const std::string& game, const std::vector<std::string>& players, int episodes = 4000,
            std::string_view params = "{}") {
  std::unique_ptr<Environment> env = Must(MakeEnvironment("social/" + game, params));
  const EnvSpec spec = env->spec();
  const Episodes played = Must(Evaluate(std::move(env), Seated(players), {.episodes = episodes}));
  const Scores scores = Score(spec, {}, played);
  Result result = {{}, {scores.metrics.begin(), scores.metrics.end()}, scores.episode_length};
  result.returns.reserve(players.size());
  for (int agent = 0; agent < spec.agent_count(); ++agent)
    result.returns.push_back(Score(spec, {{.agents = {agent}}}, played).policy_returns[0].second);
  return result;
}

// One episode of one slot.
Trajectory Record(const std::string& game, const std::vector<std::string>& players, int steps) {
  Rollout rollout(
      Must(MakeEnvironment("social/" + game, absl::StrCat(R"({"max_cycles":)", steps + 1, "}"))), 1,
      steps);
  Trajectory trajectory(rollout.spec());
  Must(rollout.Play(0, FirstSlots(1), Seated(players), trajectory));
  return trajectory;
}

std::vector<float> Floats(const Column& column, int64_t row) {
  return {column.Row<float>(row), column.Row<float>(row + 1)};
}

TEST(Welfare, MatchesAHandWorkedEpisode) {
  social::Welfare welfare(3, 0);
  welfare.AddStep({3, 0, 0}, {.choices = 3, .kind = 1});
  welfare.AddStep({1, 2, 0}, {.choices = 1, .kind = 0});
  welfare.AddStep({0, 0, 0}, {});
  std::array<float, 4> metrics{};
  welfare.Measure(absl::MakeSpan(metrics));
  // The returns 4, 2 and 0 differ by 16 over all ordered pairs. Gains came at 0.5 and 1.5 of 3.
  EXPECT_THAT(metrics, ElementsAre(6, FloatEq(1 - 16.0F / (2 * 3 * 6)), FloatEq(1.0F / 3), 0.25));
}

TEST(Welfare, StaysWithinBoundsWithLossesOrWithNothing) {
  std::array<float, 4> metrics{};
  social::Welfare welfare(2, 0);
  welfare.AddStep({0, 0}, {});
  welfare.Measure(absl::MakeSpan(metrics));
  EXPECT_THAT(metrics, ElementsAre(0, 1, 0, 1));
  welfare.AddStep({2, -2}, {});
  welfare.Measure(absl::MakeSpan(metrics));
  EXPECT_THAT(metrics, ElementsAre(0, 0.5, 0.75, 1));
}

TEST(PrisonersDilemma, PaysItsScriptsAsTheTableSays) {
  const auto returns = [](const char* first, const char* second) {
    return Meet("prisoners_dilemma", {first, second}, 2).returns;
  };
  EXPECT_THAT(returns(kCooperate, kTitForTat), ElementsAre(-16, -16));
  EXPECT_THAT(returns(kCooperate, kDefect), ElementsAre(-48, 0));
  EXPECT_THAT(returns(kDefect, kTitForTat), ElementsAre(-30, -33));
  EXPECT_THAT(Meet("prisoners_dilemma", {kDefect, kCooperate}, 2).metrics,
              ElementsAre(std::pair("collective_return", -48), std::pair("cooperation", 0.5),
                          std::pair("equality", 0.5), std::pair("sustainability", 0.5)));
}

TEST(PrisonersDilemma, ShowsAPlayerItsOwnLastActionFirst) {
  const Trajectory played = Record("prisoners_dilemma", {kCooperate, kDefect}, 1);
  EXPECT_THAT(Floats(played.frames.observation(0), 0), testing::Each(0));
  EXPECT_THAT(Floats(played.frames.observation(0), 1), ElementsAre(1, 0, 0, 1, 0, 1, 1, 0));
}

TEST(CoinGame, EveryStepFollowsTheRules) {
  constexpr int kSteps = 3000;
  const Trajectory played = Record("coin_game", {"random", "random"}, kSteps);
  struct Board {
    std::array<int, 2> cells;
    int coin;
    int owner;
  };
  const auto board_at = [&](int step) {
    const std::vector<float> seen = Floats(played.frames.observation(0), step);
    std::vector<int> ones;
    for (int i = 0; i < 72; ++i) {
      if (seen[i] == 1) ones.push_back(i);
    }
    const Board board = {{ones.at(0), ones.at(1) - 9}, ones.at(2) % 9, ones.at(2) / 9 - 2};
    EXPECT_THAT(
        absl::MakeSpan(ones).subspan(3),
        ElementsAre(36 + board.cells[1], 45 + board.cells[0], 63 - 9 * board.owner + board.coin));
    return board;
  };
  int shared = 0;
  for (int step = 0; step < kSteps; ++step) {
    const Board before = board_at(step);
    const Board after = board_at(step + 1);
    std::vector<float> rewards(2);
    int takers = 0;
    for (const int player : {0, 1}) {
      const int move = played.decisions.action(0).Row<int32_t>(step)[player];
      const int row = (before.cells[player] / 3 + std::array{3, 3, 2, 4}[move]) % 3;
      const int column = (before.cells[player] % 3 + std::array{2, 4, 3, 3}[move]) % 3;
      ASSERT_EQ(after.cells[player], 3 * row + column);
      ASSERT_NE(after.cells[player], after.coin);
      if (after.cells[player] != before.coin) continue;
      ++takers;
      rewards[player] += 1;
      rewards[before.owner] -= player == before.owner ? 0 : 2;
    }
    ASSERT_EQ(Floats(played.outcomes.reward(), step), rewards);
    ASSERT_EQ(after.owner != before.owner, takers > 0);
    ASSERT_EQ(after.coin != before.coin, takers > 0);
    shared += takers / 2;
  }
  EXPECT_GT(shared, 10);
}

TEST(CoinGame, CooperatorsNeverStealDefectorsCancelOutAndTitForTatAnswersInKind) {
  const Result kind = Meet("coin_game", {kCooperate, kTitForTat});
  EXPECT_EQ(kind.metrics.at("cooperation"), 1);
  EXPECT_GT(kind.returns[0], 5);
  EXPECT_THAT(Meet("coin_game", {kDefect, kDefect}).returns, testing::Each(DoubleNear(0, 0.3)));
  EXPECT_GT(Meet("coin_game", {kTitForTat, kDefect}).returns[0],
            Meet("coin_game", {kCooperate, kDefect}).returns[0] + 1);
}

TEST(Negotiation, PaysItsScriptsTheirExpectedRewards) {
  const auto expect = [](const char* first, const char* second, double own, double other) {
    EXPECT_THAT(Meet("negotiation", {first, second}).returns,
                ElementsAre(DoubleNear(50 * own, 0.15), DoubleNear(50 * other, 0.15)))
        << first << " against " << second;
  };
  expect(kCooperate, kCooperate, 0.5, 0.5);
  expect(kDefect, kDefect, 0.3, 0.3);
  expect(kDefect, kCooperate, 0.55, 0.25);
  expect(kTitForTat, kTitForTat, 0.5, 0.5);
  // It is taken in for 8/7 rounds, as an eighth of them give the other no chance to show its greed.
  expect(kTitForTat, kDefect, 0.3 - 0.05 / 50 * 8 / 7, 0.3 + 0.25 / 50);
}

TEST(Negotiation, EveryRoundFollowsTheRules) {
  const Trajectory played = Record("negotiation", {"random", "random"}, 50);
  for (int step = 0; step < 50; ++step) {
    const std::vector<float> before = Floats(played.frames.observation(0), step);
    const std::vector<float> after = Floats(played.frames.observation(0), step + 1);
    const std::vector<float> samples = Floats(played.decisions.action(0), step);
    for (const int player : {0, 1}) {
      double reward = 0;
      for (int item = 0; item < 3; ++item) {
        const double own = 2.5 + 2.5 * samples[3 * player + item];
        const double other = 2.5 + 2.5 * samples[3 * (1 - player) + item];
        const int first = 15 * player + item;
        EXPECT_FLOAT_EQ(before[first], 0.1F);
        EXPECT_THAT((std::array{before[first + 3], before[first + 9]}),
                    testing::UnorderedElementsAre(FloatEq(0.1F), 0.5F));
        EXPECT_NEAR(after[first + 6], own / 10, 1e-6);
        EXPECT_NEAR(after[first + 12], other / 10, 1e-6);
        reward += 10 * before[first + 3] * own / std::max(5.0, own + other) / 15;
      }
      EXPECT_NEAR(played.outcomes.reward().Row<float>(step)[player], reward, 1e-6);
    }
  }
}

TEST(CommonsHarvest, DefectorsRuinTheCommonsThatCooperatorsKeepAndZapsHurtTheirVictims) {
  const auto play = [](const char* most, const char* last) {
    std::vector<std::string> players(5, most);
    players.insert(players.end(), 2, last);
    return Meet("commons_harvest", players, 32, R"({"max_cycles": 1000})");
  };
  const Result kept = play(kCooperate, kTitForTat);
  const Result ruined = play(kDefect, kDefect);
  EXPECT_GT(kept.metrics.at("collective_return"), 500);
  EXPECT_GT(kept.metrics.at("sustainability"), 0.4);
  EXPECT_GT(kept.metrics.at("cooperation"), 0.9);
  EXPECT_THAT(ruined.metrics.at("collective_return"), DoubleNear(75, 11));
  EXPECT_LT(ruined.metrics.at("sustainability"), 0.05);
  EXPECT_LT(play(kTitForTat, kDefect).returns[6], play(kCooperate, kDefect).returns[6]);
}

TEST(CommonsHarvest, OnlyTheScriptThatZapsDoesAndItIsToldWhenItIsReady) {
  std::vector<std::string> players(7, kDefect);
  players[3] = "script:Always-Defect-And-Zap";
  const Trajectory played = Record("commons_harvest", players, 300);
  std::array<int, 7> zaps{};
  for (int step = 0; step < 300; ++step) {
    for (int player = 0; player < 7; ++player) {
      if (played.decisions.action(0).Row<int32_t>(step)[player] != 7) continue;
      ++zaps.at(player);
      EXPECT_EQ(played.frames.observation(0).Row<uint8_t>(step)[485 * player + 484], 1);
      EXPECT_EQ(played.frames.observation(0).Row<uint8_t>(step + 1)[485 * player + 484], 0);
    }
  }
  EXPECT_THAT(zaps, ElementsAre(0, 0, 0, testing::Gt(1), 0, 0, 0));
}

TEST(CommonsHarvest, EndsAtRandomAfterAThousandSteps) {
  // 1000 + 100 x 0.85 / 0.15, with a deviation of 615.
  EXPECT_NEAR(Meet("commons_harvest", {"random"}, 1000, R"({"players": 1})").length, 1566, 70);
}

TEST(Scripts, AreRefusedWhereTheGameLacksThem) {
  const auto error = [](const char* game, const char* script) {
    return ErrorOf(
        Must(ScriptedSeat(script, {})).CheckFits(Must(MakeEnvironment(game, "{}"))->spec(), 0));
  };
  EXPECT_THAT(error("social/coin_game", "script:titfortat"), HasSubstr("\"tit_for_tat\"?"));
  EXPECT_THAT(error("social/coin_game", "script:always_defect_and_zap"), HasSubstr("no script"));
  EXPECT_THAT(error("poker/kuhn", kDefect), HasSubstr("use random"));
  EXPECT_THAT(ErrorOf(ScriptedSeat("script:", {})), HasSubstr("is no script"));
}

}  // namespace
}  // namespace troupe
