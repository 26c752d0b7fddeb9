#include <array>
#include <deque>
#include <set>

#include "learner/minibatches.h"
#include "learner/transitions.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Step {
  std::array<uint8_t, 2> active;
  std::array<float, 2> reward = {};
  Ending ending = Ending::kNone;
  std::array<Ending, 2> exits = {};
};

constexpr std::array kSecondDies = {Ending::kNone, Ending::kTerminated};

// Of one agent. Frames are told apart by the number in their state.
struct Closed {
  float from;
  float reward;
  Link link;
  float to;  // 0 after termination

  bool operator==(const Closed&) const = default;
};

class TransitionsTest : public testing::Test {
 protected:
  // Frames are numbered from `first`, and a final frame is -1. The last step is the bootstrap row.
  std::vector<Closed> Close(int agent, float first, const std::vector<Step>& steps,
                            bool restarted = false) {
    Batch& batch = batches_.emplace_back(spec_);
    Trajectory& round = batch.trajectory;
    round.Reshape(static_cast<int>(steps.size()) - 1, {0});
    *round.lanes.restarted().Row<uint8_t>(0) = restarted ? 1 : 0;
    for (int t = 0; t <= round.steps; ++t) {
      *round.frames.state().Row<float>(t) = first + static_cast<float>(t);
      std::ranges::copy(steps[t].active, round.frames.active().Row<uint8_t>(t));
      if (t == round.steps) break;
      std::ranges::copy(steps[t].reward, round.outcomes.reward().Row<float>(t));
      std::ranges::copy(steps[t].exits, round.outcomes.exits().Row<Ending>(t));
      *round.outcomes.ending().Row<Ending>(t) = steps[t].ending;
    }
    round.IndexEndings();
    std::fill_n(round.finals.state().Row<float>(0), round.finals.rows(), -1);

    transitions_.Close(batch);
    const auto* states = batch.trajectory.frames.state().Row<float>(0);
    std::vector<Closed> closed;
    for (const int32_t row : ClosedTransitions(batch.links, {agent})) {
      const Link link = batch.links.link().Row<Link>(row)[agent];
      closed.push_back({states[row], batch.links.reward().Row<float>(row)[agent], link,
                        link == Link::kTerminated
                            ? 0
                            : states[batch.links.next_frame().Row<int32_t>(row)[agent]]});
    }
    return closed;
  }

  EnvSpec spec_ = MakeTurnGame()->spec();
  std::deque<Batch> batches_;
  Transitions transitions_{spec_};
};

TEST_F(TransitionsTest, ATimeLimitBootstrapsFromTheFinalFrame) {
  EXPECT_THAT(Close(0, 10, {{{1, 1}, {1, 0}, Ending::kTruncated}, {{1, 1}, {2, 0}}, {{1, 1}}}),
              ElementsAre(Closed{10, 1, Link::kTruncated, -1}, Closed{11, 2, Link::kNext, 12}));
}

TEST_F(TransitionsTest, AnAgentThatDiesGetsItsLastRewardAndNoMoreSamples) {
  EXPECT_THAT(Close(1, 10,
                    {{{1, 1}, {0, -5}, Ending::kNone, kSecondDies},
                     {{1, 0}, {}, Ending::kTruncated},
                     {{1, 1}}}),
              ElementsAre(Closed{10, -5, Link::kTerminated, 0}));
}

TEST_F(TransitionsTest, AnAgentThatIsCutShortAloneBootstrapsFromTheNextFrame) {
  EXPECT_THAT(
      Close(1, 10,
            {{{1, 1}, {0, 2}, Ending::kNone, {Ending::kNone, Ending::kTruncated}}, {{1, 0}}}),
      ElementsAre(Closed{10, 2, Link::kTruncated, 11}));
}

TEST_F(TransitionsTest, AnAbandonedEpisodeIsTruncatedAndInNoScore) {
  EXPECT_THAT(
      Close(0, 10, {{{1, 1}, {}, Ending::kAbandoned}, {{1, 1}, {}, Ending::kTerminated}, {{1, 1}}}),
      ElementsAre(Closed{10, 0, Link::kTruncated, -1}, Closed{11, 0, Link::kTerminated, 0}));
  Trajectory& round = batches_.back().trajectory;
  *round.episodes.length().Row<float>(1) = 7;
  round.DropAbandonedEpisodes();
  ASSERT_EQ(round.episodes.rows(), 1);
  EXPECT_EQ(*round.episodes.length().Row<float>(0), 7);
}

TEST_F(TransitionsTest, AnAgentThatIsDoneAsItAppearsHasNoSample) {
  EXPECT_THAT(Close(1, 10, {{{1, 0}, {0, 3}, Ending::kNone, kSecondDies}, {{1, 0}}}), IsEmpty());
}

TEST_F(TransitionsTest, ALossOnTheOpponentsMoveReachesMyActionOfTwoRoundsBefore) {
  EXPECT_THAT(Close(0, 10, {{{1, 0}, {1, 0}}, {{0, 1}}}), IsEmpty());
  EXPECT_THAT(Close(0, 11, {{{0, 1}, {2, 0}}, {{0, 1}}}), IsEmpty());
  EXPECT_THAT(Close(0, 12, {{{0, 1}, {-10, 10}, Ending::kTerminated}, {{1, 0}}}),
              ElementsAre(Closed{10, -7, Link::kTerminated, 0}));
}

TEST_F(TransitionsTest, AMovedSlotTruncatesWhatWasOpen) {
  EXPECT_THAT(Close(0, 10, {{{1, 0}, {1, 0}}, {{0, 1}}}), IsEmpty());
  EXPECT_THAT(Close(0, 50, {{{1, 1}, {4, 0}}, {{1, 1}}}, /*restarted=*/true),
              ElementsAre(Closed{10, 1, Link::kTruncated, 11}, Closed{50, 4, Link::kNext, 51}));
}

TEST(Transitions, AreTheSameOnAnyNumberOfThreads) {
  const auto close = [](int threads) {
    Rollout rollout(MakeTurnGame(), 1, 101);
    Transitions transitions(rollout.spec(), threads);
    std::array batches = {Batch(rollout.spec()), Batch(rollout.spec())};
    for (int round = 0; Batch& batch : batches) {
      Must(rollout.Play(round++, FirstSlots(4001), RandomLineUp(rollout.spec()), batch.trajectory));
      transitions.Close(batch);
    }
    std::vector<std::byte> links;
    for (const Column& column : batches[1].links.columns()) {
      links.insert(links.end(), column.bytes().begin(), column.bytes().end());
    }
    return links;
  };
  EXPECT_TRUE(close(1) == close(3));
}

std::vector<int> Dealt(int count, int minibatches, uint64_t seed) {
  std::vector<int> dealt;
  std::set<int64_t> starts = {count};
  for (const auto [first, size] : Deal(count, minibatches, RandomStream(seed))) {
    starts.insert(std::ssize(dealt));
    for (int64_t i = 0; i < size; ++i) dealt.push_back(static_cast<int>(first + i));
  }
  for (int m = 0; m <= minibatches; ++m)
    EXPECT_TRUE(starts.contains(MinibatchStart(count, minibatches, m)));
  return dealt;
}

TEST(Chunks, RunAlongEachStreamAndDropNoSample) {
  const Succession succession = {.table_rows = 8,
                                 .streams = 2,
                                 .follows = [](int32_t earlier, int32_t) { return earlier != 2; }};
  const Chunks chunks = CutIntoChunks({0, 1, 2, 4, 5, 6, 7}, succession, 3);
  EXPECT_THAT(chunks.samples, ElementsAre(0, 2, 4, 6, 1, 5, 7, 0, 2));
  EXPECT_THAT(chunks.follows, ElementsAre(0, 0, 1, 0, 0, 1, 1, 1));
}

TEST(Deal, DropsNoSampleWhateverTheSizes) {
  for (const int count : {1, 2, 7, 100, 1031, 50'021}) {
    for (const int minibatches : {1, 3, 7, 64}) {
      std::vector<int> dealt = Dealt(count, minibatches, 1);
      if (count >= 100 && minibatches > 1) {
        EXPECT_NE(dealt, Dealt(count, minibatches, 2));
      }
      std::ranges::sort(dealt);
      EXPECT_EQ(dealt, FirstSlots(count));
    }
  }
}

}  // namespace
}  // namespace troupe
