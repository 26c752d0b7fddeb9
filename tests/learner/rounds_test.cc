#include <deque>

#include "core/random.h"
#include "core/wire.h"
#include "learner/rounds.h"
#include "play/rollout.h"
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
  void Open(int64_t round) {
    trajectory_ = std::make_shared<Trajectory>(spec_);
    trajectory_->Reshape(kLength, FirstSlots(6));
    rounds_.Open(round, std::make_shared<Publication>(), trajectory_);
  }
  absl::Status Deliver(const Actor& actor, int64_t round, const std::vector<int>& slots,
                       int first_step = 0, int steps = kLength) {
    Trajectory stretch(spec_);
    stretch.first_step = first_step;
    stretch.Reshape(steps, slots);
    return rounds_.Deliver(actor.id, round, stretch);
  }
  // Plays the actor's last lease and sends it in stretches, as far as `end_step`.
  void Stream(const Actor& actor, uint64_t seed, int stretch_steps, int end_step = kLength) {
    const auto send = [&](const Trajectory& stretch) {
      if (stretch.first_step >= end_step) return absl::OkStatus();
      v1::Trajectory message;
      EncodeTrajectory(stretch, kLength, message);
      Trajectory decoded(spec_);
      Must(DecodeTrajectory(message, spec_, kLength, decoded));
      return rounds_.Deliver(actor.id, 0, decoded);
    };
    Trajectory played(spec_);
    Must(Rollout(MakeTurnGame(), seed, kLength)
             .Play(0, actor.leases.back().slots, RandomLineUp(spec_), played,
                   {.stretch = stretch_steps, .take = send}));
  }
  bool Whole(int64_t round) { return rounds_.Collect(round, absl::ZeroDuration()); }

  static constexpr int kLength = 17;
  EnvSpec spec_ = MakeTurnGame()->spec();
  std::shared_ptr<Trajectory> trajectory_;  // of the last round opened

  Rounds rounds_{/*slots=*/6, {.quorum = 2}};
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

TEST(Rounds, LetsActorsGatherBeforeTheFirstLease) {
  int leases = 0;
  Rounds rounds(6, {.gathering = absl::Hours(1)});
  rounds.Open(0, std::make_shared<Publication>(), std::make_shared<Trajectory>(EnvSpec()));
  rounds.Join([&](const Lease&) { ++leases; });
  EXPECT_FALSE(rounds.Collect(0, absl::ZeroDuration()));
  EXPECT_EQ(leases, 0);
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
  Open(1);
  ASSERT_OK(Deliver(b, 0, {3, 4, 5}));
  rounds_.Leave(b.id);
  ASSERT_EQ(a.leases.size(), 3);
  EXPECT_TRUE(a.leases[2].make_up);
  EXPECT_EQ(a.leases[2].round, 1);
  EXPECT_THAT(a.leases[2].slots, ElementsAre(3, 4, 5));
  EXPECT_FALSE(Deliver(b, 1, {3, 4, 5}).ok());
}

TEST_F(RoundsTest, StretchesMakeWhatOneActorWouldHavePlayedWithNoTraceOfALeavers) {
  const Actor& a = Join();
  const Actor& b = Join();
  const Actor& c = Join();
  Open(0);
  Stream(a, /*seed=*/1, /*stretch_steps=*/1);
  Stream(c, /*seed=*/1, /*stretch_steps=*/5);
  Stream(b, /*seed=*/2, /*stretch_steps=*/4, /*end_step=*/16);
  rounds_.Leave(b.id);
  Stream(a, /*seed=*/1, /*stretch_steps=*/100);
  EXPECT_FALSE(Whole(0));
  Stream(c, /*seed=*/1, /*stretch_steps=*/3);
  ASSERT_TRUE(Whole(0));

  Trajectory expected(spec_);
  ASSERT_OK(
      Rollout(MakeTurnGame(), 1, kLength).Play(0, FirstSlots(6), RandomLineUp(spec_), expected));
  EXPECT_EQ(Bytes(*trajectory_), Bytes(expected));
}

TEST_F(RoundsTest, ARefusedStretchChangesNothing) {
  const Actor& a = Join();
  Join();
  Open(0);
  const std::vector<int> own = {0, 1, 2};
  for (const std::vector<int>& slots : {std::vector{0, 1}, {0, 1, 1}, {3, 4, 5}, {-1}}) {
    EXPECT_THAT(ErrorOf(Deliver(a, 0, slots)), HasSubstr("owes no lease"));
  }
  EXPECT_THAT(ErrorOf(Deliver(a, 1, own)), HasSubstr("not open"));
  ASSERT_OK(Deliver(a, 0, own, 0, 5));
  for (const auto& [first, steps] : {std::pair(0, 5), {6, 1}, {5, kLength}}) {
    EXPECT_THAT(ErrorOf(Deliver(a, 0, own, first, steps)), HasSubstr("the next is step 5"));
  }
  ASSERT_OK(Deliver(a, 0, own, 5, kLength - 5));
  EXPECT_FALSE(Deliver(a, 0, own).ok());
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
        if (lease.round == round && !lease.slots.empty()) Must(Deliver(*actor, round, lease.slots));
      }
    }
    ASSERT_TRUE(Whole(round)) << round;
  }
}

}  // namespace
}  // namespace troupe
