#include "learner/slot_assignment.h"

#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;

class SlotAssignmentTest : public testing::Test {
 protected:
  SlotAssignmentTest() {
    for (ActorId actor = 0; actor < 3; ++actor) assignment_.Add(actor);
    assignment_.Settle();
  }

  // `costs` are each actor's seconds for a slot. All wait for the last, and then for the learner.
  void PlayRounds(int rounds, const std::vector<double>& costs, double learner_seconds = 0) {
    for (int round = 0; round < rounds; ++round) {
      const std::vector<int> shares = Shares();
      double longest = 0;
      for (size_t a = 0; a < costs.size(); ++a) longest = std::max(longest, shares[a] * costs[a]);
      for (int a = 0; a < std::ssize(costs); ++a) {
        const double busy = shares[a] * costs[a];
        if (shares[a] == 0) continue;
        assignment_.Observe(a, {.steps = 1.0 * shares[a],
                                .playing = busy,
                                .waiting = longest - busy + learner_seconds});
      }
      assignment_.Settle();
    }
  }

  std::vector<int> Shares() const {
    std::vector<int> shares;
    for (const auto& [actor, slots] : assignment_.holdings())
      shares.push_back(static_cast<int>(slots.size()));
    return shares;
  }

  SlotAssignment assignment_{90};
};

TEST_F(SlotAssignmentTest, AnActorThatStaysSlowGetsFewerSlotsUntilItRecovers) {
  const std::vector<int> first = assignment_.holdings().at(2);
  PlayRounds(3, {1, 1, 4});
  EXPECT_THAT(Shares(), ElementsAre(40, 40, 10));
  EXPECT_EQ(assignment_.holdings().at(2), std::vector(first.begin(), first.begin() + 10));
  PlayRounds(7, {1, 1, 1});
  EXPECT_THAT(Shares(), ElementsAre(30, 30, 30));
}

TEST_F(SlotAssignmentTest, NothingMovesForASmallGainOrOneSlowRound) {
  PlayRounds(5, {1, 1, 1.1});
  PlayRounds(1, {1, 50, 1.1});
  EXPECT_THAT(Shares(), ElementsAre(30, 30, 30));
}

TEST_F(SlotAssignmentTest, NothingMovesWhileTheLearnerSetsThePace) {
  PlayRounds(9, {1, 1, 4}, /*learner_seconds=*/500);
  EXPECT_THAT(Shares(), ElementsAre(30, 30, 30));
}

TEST_F(SlotAssignmentTest, AnActorTooSlowForOneSlotSitsOutButStillInherits) {
  PlayRounds(2, {1, 1, 100});
  for (int round = 0; round < 20; ++round) {
    PlayRounds(1, {1, 1, 100});
    ASSERT_THAT(Shares(), ElementsAre(45, 45, 0)) << round;
  }
  assignment_.Remove(0);
  assignment_.Remove(1);
  assignment_.Settle();
  EXPECT_THAT(Shares(), ElementsAre(90));
}

}  // namespace
}  // namespace troupe
