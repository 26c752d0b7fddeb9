#include <deque>

#include "core/random.h"
#include "learner/rounds.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class RoundsTest : public testing::Test {
 protected:
  struct Actor {
    ActorId id = 0;
    std::vector<Lease> leases;
  };

  Actor& Join() {
    Actor& actor = actors_.emplace_back();
    actor.id = rounds_.Join([&actor](const Lease& lease) { actor.leases.push_back(lease); });
    return actor;
  }
  void Open(int64_t round) { rounds_.Open(round, std::make_shared<Publication>()); }
  absl::Status Deliver(const Actor& actor, int64_t round, std::vector<int> slots) {
    Trajectory piece{EnvSpec()};
    piece.slots = std::move(slots);
    return rounds_.Deliver(actor.id, round, std::move(piece));
  }
  bool Whole(int64_t round) { return rounds_.Collect(round, absl::ZeroDuration()).has_value(); }

  Rounds rounds_{/*slots=*/6, /*quorum=*/2};
  std::deque<Actor> actors_;
};

TEST_F(RoundsTest, WaitsForTheQuorumAndThenForEverySlot) {
  Open(0);
  const Actor& a = Join();
  EXPECT_THAT(a.leases, IsEmpty());
  const Actor& b = Join();
  ASSERT_OK(Deliver(a, 0, a.leases.at(0).slots));
  EXPECT_FALSE(Whole(0));
  ASSERT_OK(Deliver(b, 0, b.leases.at(0).slots));
  EXPECT_TRUE(Whole(0));
}

TEST_F(RoundsTest, ANewcomerTakesSlotsOnlyFromTheEndsAndOnlyBetweenRounds) {
  const Actor& a = Join();
  Join();
  Open(0);
  const Actor& c = Join();
  EXPECT_THAT(c.leases, IsEmpty());
  Open(1);
  EXPECT_THAT(a.leases.at(0).slots, ElementsAre(0, 1, 2));
  EXPECT_THAT(a.leases.at(1).slots, ElementsAre(0, 1));
  EXPECT_THAT(c.leases.at(0).slots, ElementsAre(2, 5));
}

TEST_F(RoundsTest, OnlyWhatALeaverStillOwedIsMadeUp) {
  const Actor& a = Join();
  const Actor& b = Join();
  Open(0);
  ASSERT_OK(Deliver(b, 0, {3}));
  rounds_.Leave(b.id);
  EXPECT_TRUE(a.leases.at(1).make_up);
  EXPECT_THAT(a.leases.at(1).slots, ElementsAre(4, 5));
  EXPECT_FALSE(Deliver(b, 0, {4}).ok());
}

TEST_F(RoundsTest, ARefusedPieceChangesNothing) {
  const Actor& a = Join();
  Join();
  Open(0);
  for (const std::vector<int>& slots : {std::vector{0, 3}, {0, 0}, {0, 6}, {-1}}) {
    EXPECT_THAT(ErrorOf(Deliver(a, 0, slots)), HasSubstr("does not owe"));
  }
  EXPECT_THAT(ErrorOf(Deliver(a, 1, {0})), HasSubstr("not open"));
  ASSERT_OK(Deliver(a, 0, {0, 1, 2}));
  EXPECT_FALSE(Deliver(a, 0, {0}).ok());
}

TEST_F(RoundsTest, EveryRoundCompletesThroughRandomComingsAndGoings) {
  RandomStream random(3);
  std::vector<Actor*> present = {&Join(), &Join()};
  Open(0);
  for (int64_t round = 0; round < 300; ++round) {
    Open(round + 1);
    for (uint32_t leaving = random.Below(3); leaving > 0 && !present.empty(); --leaving) {
      const auto leaver = present.begin() + random.Below(present.size());
      rounds_.Leave((*leaver)->id);
      present.erase(leaver);
    }
    for (uint32_t i = random.Below(3); i > 0 || present.empty(); i -= i > 0 ? 1 : 0)
      present.push_back(&Join());
    for (const Actor* actor : present) {
      for (const Lease& lease : actor->leases) {
        if (lease.round == round) Must(Deliver(*actor, round, lease.slots));
      }
    }
    ASSERT_TRUE(Whole(round)) << round;
  }
}

}  // namespace
}  // namespace troupe
