#include <algorithm>
#include <cmath>

#include "envs/registry.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

EnvSpec WithDefaultRewards(EnvSpec spec) {
  spec.recording.default_rewards = true;
  return spec;
}

// One lane of a game, with default rewards.
struct Lane {
  Lane(std::string_view name, std::string_view params)
      : env(Must(MakeEnvironment(name, params))), spec(WithDefaultRewards(env->spec())) {
    one.Reshape(1, {0});
    Must(env->Resize(1));
    Must(env->Reset({{0, 1}}, {one.frames, 0}));
  }

  // By agent.
  std::vector<float> Play(const std::vector<int>& actions) {
    for (int agent = 0; agent < spec.agent_count(); ++agent) {
      const auto [group, member] = spec.Locate(agent);
      one.decisions.action(group).Row<int32_t>(0)[member] = actions[agent];
    }
    Must(env->Step(one.decisions, {one.outcomes, 0}, {one.frames, 0}));
    return Floats(one.outcomes.reward());
  }

  static std::vector<float> Floats(const Column& column) {
    return {column.Row<float>(0), column.Row<float>(1)};
  }

  std::unique_ptr<Environment> env;
  EnvSpec spec;
  Trajectory one{spec};
};

TEST(MatrixGame, PresetsPayAsPublished) {
  EXPECT_THAT(Lane("matrix/coordination", "{}").Play({0, 0}), ElementsAre(2, 2));
  EXPECT_THAT(Lane("matrix/matching_pennies", "{}").Play({1, 0}), ElementsAre(-1, 1));
  EXPECT_THAT(Lane("matrix/climbing", "{}").Play({2, 1}), ElementsAre(6, 6));
  EXPECT_THAT(Lane("matrix/climbing", "{}").Play({1, 2}), ElementsAre(0, 0));
  EXPECT_THAT(Lane("matrix/penalty", R"({"k": 25})").Play({2, 2}), ElementsAre(-25, -25));
  EXPECT_THAT(Lane("matrix/contributions", R"({"players": 4})").Play({1, 2, 0, 1}),
              ElementsAre(3, 3, 3, 3));
  for (int action = 0; action < 3; ++action) {
    Lane game("matrix/rock_paper_scissors", "{}");
    EXPECT_THAT(game.Play({(action + 1) % 3, action}), ElementsAre(1, -1));
    EXPECT_THAT(game.Play({action, (action + 1) % 3}), ElementsAre(-1, 1));
    EXPECT_THAT(game.Play({action, action}), ElementsAre(0, 0));
  }
}

TEST(MatrixGame, CreditsAWorkerOnlyWhenItsWorkChangedTheOutcome) {
  Lane game("matrix/lazy_agent", "{}");
  for (const int first : {0, 1}) {
    for (const int second : {0, 1}) {
      EXPECT_THAT(game.Play({first, second}), testing::Each(first * second));
      EXPECT_THAT(Lane::Floats(game.one.outcomes.default_reward()), ElementsAre(0, 0));
    }
  }
  Lane climbing("matrix/climbing", "{}");
  climbing.Play({2, 1});
  EXPECT_THAT(Lane::Floats(climbing.one.outcomes.default_reward()), ElementsAre(-30, 0));
}

TEST(MatrixGame, KeepsPlayersApartFromTheirGroups) {
  Lane game(
      "matrix/table",
      R"({"players": 3, "payoffs": [[[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [[1, 2, 3], 0]]]})");
  ASSERT_EQ(game.spec.agent_name(1), "agent_2");
  EXPECT_THAT(game.Play({1, 0, 2}), ElementsAre(1, 3, 2));
}

TEST(MatrixGame, ShowsEachPlayerItsSeatAndThenTheLastPlayFromItsOwnSide) {
  Lane game("matrix/coordination", R"({"max_cycles": 2})");
  EXPECT_THAT(Lane::Floats(game.one.frames.observation(0)),
              ElementsAre(1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0));
  game.Play({0, 1});
  EXPECT_THAT(Lane::Floats(game.one.frames.observation(0)),
              ElementsAre(1, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0));
  EXPECT_EQ(game.one.ending(0, 0), Ending::kNone);
  game.Play({0, 0});
  EXPECT_EQ(game.one.ending(0, 0), Ending::kTruncated);
  std::vector<float> shares(4);
  game.env->Measure(0, absl::MakeSpan(shares));
  EXPECT_THAT(shares, ElementsAre(1, 0, 0.5, 0.5));
}

TEST(MatrixGame, NamesTheEntryThatIsWrong) {
  const auto error = [](std::string_view payoffs) {
    return ErrorOf(MakeEnvironment("matrix/table", absl::StrCat(R"({"payoffs": )", payoffs, "}")));
  };
  EXPECT_THAT(error("[[1, 2], [3]]"), HasSubstr("payoffs[1] must be a list of 2"));
  EXPECT_THAT(error("[[1, [1, 2, 3]]]"),
              HasSubstr("payoffs[0][1] must be one number for everyone or a list of 2"));
  EXPECT_THAT(error(R"([[1, "x"]])"), HasSubstr("payoffs[0][1]"));
  EXPECT_THAT(error("[1, 2]"), HasSubstr("each of agent_1's actions"));
  EXPECT_THAT(error("[]"), HasSubstr("each of agent_0's actions"));
  EXPECT_THAT(error("3"), HasSubstr("must be a list"));
}

TEST(MatrixGame, IsOpposedOnlyIfItsSumIsConstant) {
  const auto opposed = [](std::string_view payoffs) {
    return Lane("matrix/table", absl::StrCat(R"({"payoffs": )", payoffs, "}")).spec.opposed;
  };
  EXPECT_TRUE(opposed("[[[0.3, 0.7], [1, 0]]]"));
  EXPECT_FALSE(opposed("[[-1, [-3, 0]], [[0, -3], -2]]"));
  EXPECT_FALSE(opposed("[[1, 1]]"));
}

// The same episode is played again with one thrust left out.
TEST(ParticleGame, GivesTheRewardThatIdlingOneStepEarlierWouldHaveEarned) {
  for (const char* name : {"mpe/simple_spread", "mpe/simple_tag", "mpe/simple_push"}) {
    const int agents = Lane(name, "{}").spec.agent_count();
    int differences = 0;
    for (int idler = 0; idler < agents; ++idler) {
      for (int steps = 2; steps < 25; ++steps) {
        Lane played(name, "{}");
        Lane idled(name, "{}");
        std::vector<float> real;
        std::vector<float> by_default;
        for (int step = 0; step < steps; ++step) {
          std::vector<int> actions(agents);
          for (int agent = 0; agent < agents; ++agent) actions[agent] = 1 + (agent + step / 20) % 4;
          real = played.Play(actions);
          if (step == steps - 2) actions[idler] = 0;
          by_default = idled.Play(actions);
        }
        ASSERT_FLOAT_EQ(Lane::Floats(played.one.outcomes.default_reward())[idler],
                        by_default[idler]);
        differences += real[idler] != by_default[idler] ? 1 : 0;
      }
    }
    EXPECT_GT(differences, 0) << name;
  }
}

// After thrusting to the right three times, from rest at the origin. The goal is at (1, 0).
float ListenersReward(std::string_view params) {
  Lane lane("mpe/simple_speaker_listener", params);
  std::vector<double> state = Must(lane.env->GetState(0));
  std::ranges::fill(state, 0);
  std::ranges::copy(std::vector<double>{1, 0, 2, 0, -3, 0}, state.begin() + 4);
  Must(lane.env->SetState(0, state, {lane.one.frames, 0}));
  lane.Play({0, 2});
  lane.Play({0, 2});
  return lane.Play({0, 2})[1];
}

TEST(SpeakerListener, ShiftsItsTargetItsDampingAndItsMoves) {
  // Its speed is 0.5 after one step and 0.5 (2 - damping) after two, and a step lasts 0.1.
  EXPECT_NEAR(ListenersReward("{}"), -std::pow(1 - 0.1375, 2), 1e-6);
  EXPECT_NEAR(ListenersReward(R"({"target": "farthest"})"), -std::pow(3 + 0.1375, 2), 1e-5);
  EXPECT_NEAR(ListenersReward(R"({"damping": 0.5})"), -std::pow(1 - 0.125, 2), 1e-6);
  EXPECT_NEAR(ListenersReward(R"({"mirrored": true})"), -std::pow(1 + 0.1375, 2), 1e-6);
}

}  // namespace
}  // namespace troupe
