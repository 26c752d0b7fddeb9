#include <algorithm>
#include <cmath>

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

TEST(Rollout, KeepsTheFinalFrameApartFromTheNextEpisodesFirst) {
  Rollout rollout(MakeTurnGame(), 1, 5);
  Trajectory trajectory(rollout.spec());
  ASSERT_OK(rollout.Play(0, {0}, RandomLineUp(rollout.spec()), trajectory));
  EXPECT_EQ(*trajectory.finals.state().Row<float>(0), 5);
  EXPECT_EQ(*trajectory.frames.state().Row<float>(5), 0);
}

TEST(Evaluate, PlaysExactlyTheEpisodesAskedForAndRefusesAPolicyThatDoesNotFit) {
  const LineUp line_up = RandomLineUp(MakeAimGame()->spec());
  EXPECT_EQ(Must(Evaluate(MakeAimGame(), line_up, {.episodes = 131})).rows(), 131);
  EXPECT_THAT(ErrorOf(Evaluate(MakeTurnGame(), {line_up[0], line_up[0]}, {})),
              HasSubstr("does not suit"));
}

}  // namespace
}  // namespace troupe
