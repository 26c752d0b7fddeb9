#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "play/evaluate.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int> Restarted(const Trajectory& trajectory) {
  const auto* flags = trajectory.lanes.restarted().Row<uint8_t>(0);
  return {flags, flags + trajectory.lane_count()};
}

TEST(Rollout, RestartsOnlyTheSlotsThatDidNotCarryOn) {
  Rollout rollout(MakeAimGame(), 1, 2);
  const LineUp line_up = RandomLineUp(rollout.spec());
  Trajectory trajectory(rollout.spec());
  ASSERT_OK(rollout.Play(0, {4, 5}, line_up, trajectory));
  ASSERT_OK(rollout.Play(1, {4, 9}, line_up, trajectory));
  EXPECT_THAT(Restarted(trajectory), ElementsAre(0, 1));
  // Slot 5's half-played episode is in no result, and slot 4's spans both rounds.
  ASSERT_EQ(trajectory.episodes.rows(), 1);
  EXPECT_EQ(*trajectory.episodes.length().Row<float>(0), 3);
  ASSERT_OK(rollout.Play(3, {4, 9}, line_up, trajectory));
  EXPECT_THAT(Restarted(trajectory), ElementsAre(1, 1));
}

TEST(Rollout, RecordsTheSampleAndGivesTheEnvironmentABoundedAction) {
  Rollout rollout(MakeAimGame(), 1, 100);
  Trajectory trajectory(rollout.spec());
  ASSERT_OK(rollout.Play(0, {0}, RandomLineUp(rollout.spec()), trajectory));
  const auto* samples = trajectory.decisions.action(0).Row<float>(0);
  EXPECT_TRUE(
      std::any_of(samples, samples + 100, [](float sample) { return std::abs(sample) > 1; }));
}

// A policy without hidden layers, whose outputs are `biases` whatever it sees.
Trajectory PlayConstant(std::unique_ptr<Environment> env, Head head,
                        const std::vector<float>& biases, float exploration) {
  Rollout rollout(std::move(env), 1, 50);
  const AgentGroup& group = rollout.spec().groups[0];
  const NetworkShape shape = {static_cast<int>(group.observation.size()),
                              {DenseLayer{group.action.outputs()}}};
  std::vector<float> parameters(shape.parameter_count() - biases.size());
  parameters.insert(parameters.end(), biases.begin(), biases.end());
  LineUp line_up =
      Must(SeatByName(rollout.spec(), {{"p", group.agents, false, shape, parameters, head}}));
  for (Seat& seat : line_up) seat.exploration = exploration;
  Trajectory trajectory(rollout.spec());
  Must(rollout.Play(0, FirstSlots(200), line_up, trajectory));  // which fails on an illegal action
  return trajectory;
}

TEST(Rollout, TakesTheBestLegalValueAndExploresEvenlyAmongLegalActions) {
  for (const float exploration : {0.0F, 0.4F}) {
    const Trajectory played =
        PlayConstant(MakeTurnGame(), Head::kValues, {0.3F, 0.2F, 0.1F, 0, 0}, exploration);
    double turns = 0;
    double strays = 0;
    for (int64_t i = 0; i < 2 * played.decisions.rows(); ++i) {
      if (played.frames.active().Row<uint8_t>(0)[i] == 0) continue;
      const int best = played.frames.action_mask(0).Row<uint8_t>(0)[5 * i] != 0 ? 0 : 1;
      strays += played.decisions.action(0).Row<int32_t>(0)[2 * i] != best ? 1 : 0;
      ++turns;
    }
    EXPECT_NEAR(strays / turns, exploration / 2, exploration / 20);
  }
}

TEST(Rollout, SquashesADeterministicActionAndAddsNoiseToThat) {
  for (const float exploration : {0.0F, 0.1F}) {
    const Trajectory played = PlayConstant(MakeAimGame(), Head::kSquashed, {0.5F}, exploration);
    double squares = 0;
    for (int64_t row = 0; row < played.decisions.rows(); ++row)
      squares += std::pow(*played.decisions.action(0).Row<float>(row) - std::tanh(0.5), 2);
    EXPECT_NEAR(std::sqrt(squares / 10000), exploration, 0.003);
  }
}

TEST(Rollout, KeepsTheFinalFrameApartFromTheNextEpisodesFirst) {
  Rollout rollout(MakeTurnGame(), 1, 5);
  Trajectory trajectory(rollout.spec());
  ASSERT_OK(rollout.Play(0, {0}, RandomLineUp(rollout.spec()), trajectory));
  EXPECT_EQ(*trajectory.finals.state().Row<float>(0), 5);
  EXPECT_EQ(*trajectory.frames.state().Row<float>(5), 0);
}

TEST(Rollout, ZeroesWhatTheDeadSeeButKeepsTheLastSightOfOneCutShort) {
  Rollout rollout(MakeScoutGame(), 1, 300);
  Trajectory trajectory(rollout.spec());
  ASSERT_OK(rollout.Play(0, {0}, RandomLineUp(rollout.spec()), trajectory));
  const int64_t size = rollout.spec().groups[0].observation.size();
  std::set<Ending> met;
  for (int step = 1; step <= 300; ++step) {
    if (trajectory.frames.active().Row<uint8_t>(step)[1] != 0) continue;
    const Ending exit = trajectory.outcomes.exits().Row<Ending>(step - 1)[1];
    const uint8_t* seen = trajectory.frames.observation(0).Row<uint8_t>(step) + size;
    EXPECT_EQ(std::count(seen, seen + size, 0) < size, exit == Ending::kTruncated) << step;
    met.insert(exit);
  }
  EXPECT_EQ(met.size(), 3);
}

TEST(Rollout, ARandomSeatSpansItsLegalActionsEvenWhenOthersAreGreedy) {
  Rollout rollout(MakeScoutGame(), 1, 3000, Recording(), Choice::kGreedy);
  Trajectory trajectory(rollout.spec());
  ASSERT_OK(rollout.Play(0, {0}, LineUp(2), trajectory));
  std::array<int, 3> choices = {};
  int low_quarter = 0;
  for (int step = 0; step < 3000; ++step) {
    const float* action = trajectory.decisions.action(0).Row<float>(step);
    ++choices.at(static_cast<size_t>(action[0]));
    low_quarter += action[1] < -0.5 ? 1 : 0;
  }
  for (const int count : choices) EXPECT_NEAR(count, 1000, 100);
  EXPECT_NEAR(low_quarter, 750, 100);
  EXPECT_TRUE(Evaluate(MakeTurnGame(), LineUp(2), {}).ok());  // which fails on a masked action
}

TEST(Evaluate, PlaysExactlyTheEpisodesAskedForAndRefusesAPolicyThatDoesNotFit) {
  const LineUp line_up = RandomLineUp(MakeAimGame()->spec());
  EXPECT_EQ(Must(Evaluate(MakeAimGame(), line_up, {.episodes = 131})).rows(), 131);
  EXPECT_THAT(ErrorOf(Evaluate(MakeTurnGame(), LineUp{line_up[0], line_up[0]}, {})),
              HasSubstr("does not suit"));
}

}  // namespace
}  // namespace troupe
