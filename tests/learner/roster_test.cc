#include "learner/roster.h"

#include "tests/support/testing.h"

namespace troupe {
namespace {

class RosterTest : public testing::Test {
 protected:
  void Fail(int times, bool fresh, bool owed_work) {
    for (int i = 0; i < times; ++i) roster_.Exit(roster_.Enter("a", fresh), owed_work);
  }

  Metrics metrics_;
  Roster roster_{metrics_};
};

TEST_F(RosterTest, NumbersAreUsedAgainAndALeaversSeriesGo) {
  const int first = roster_.Enter("a", true);
  roster_.Record(roster_.Enter("b", true), {.steps = 80, .playing = 2, .sending = 1, .waiting = 1},
                 0);
  roster_.Exit(first, false);
  EXPECT_EQ(metrics_.Counters("learner_actor_env_steps_total", "").Collect().at(0).metric.size(),
            1);
  EXPECT_EQ(roster_.Enter("c", true), first);

  v1::GetStatusResponse status;
  roster_.Describe(status);
  EXPECT_EQ(status.actors(1).name(), "b");
  EXPECT_EQ(status.actors(1).steps_per_second(), 20);
  EXPECT_EQ(status.actors(1).playing_share(), 0.5);
}

TEST_F(RosterTest, OnlyNewProcessesThatKeepDyingAtWorkEndTheRun) {
  Fail(50, /*fresh=*/false, /*owed_work=*/true);  // a bad network
  Fail(50, /*fresh=*/true, /*owed_work=*/false);
  Fail(5, /*fresh=*/true, /*owed_work=*/true);
  roster_.NoteProgress();
  Fail(5, /*fresh=*/true, /*owed_work=*/true);
  ASSERT_OK(roster_.CheckFaults());
  Fail(1, /*fresh=*/true, /*owed_work=*/true);
  roster_.NoteProgress();
  EXPECT_THAT(ErrorOf(roster_.CheckFaults()), testing::HasSubstr("failed 6 times"));
}

TEST_F(RosterTest, ScalingDownIsNoFault) {
  for (int i = 0; i < 100; ++i) roster_.Enter("a", true);
  for (int number = 0; number < 100; ++number) roster_.Exit(number, true);
  ASSERT_OK(roster_.CheckFaults());
}

}  // namespace
}  // namespace troupe
