#include <fstream>
#include <map>
#include <set>

#include "envs/registry.h"
#include "learner/replay/draws.h"
#include "learner/replay/replay_file.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;

struct Drawing {
  Drawing(const Ledger& ledger, DrawShape form, double gamma, double correction = 1)
      : shape(form),
        chain(form.draws * form.reach()),
        next(form.draws * form.span),
        ahead(next),
        present(next.size() * form.agents),
        reward(present),
        discount(present),
        weight(next.size()) {
    DrawMinibatch(ledger, shape, gamma, correction, RandomStream(5),
                  {chain.data(), next.data(), ahead.data(), present.data(), reward.data(),
                   discount.data(), weight.data()});
  }

  DrawShape shape;
  std::vector<int32_t> chain;
  std::vector<int32_t> next;
  std::vector<int32_t> ahead;
  std::vector<float> present;
  std::vector<float> reward;
  std::vector<float> discount;
  std::vector<float> weight;
};

// Plays rounds into a ledger, and keeps the ring of frames that it asks for.
struct Filling {
  Filling(std::unique_ptr<Environment> env, int slot_count, int length, int64_t capacity,
          std::optional<double> exponent = {})
      : rollout(std::move(env), 1, length),
        slots(slot_count),
        ledger(rollout.spec(), capacity, exponent) {
    ring.Resize(capacity);
  }

  void Play(int count, int skipped = 0) {
    for (round += skipped; count > 0; --count, ++round) {
      Trajectory played(rollout.spec());
      Must(rollout.Play(round, FirstSlots(slots), RandomLineUp(rollout.spec()), played));
      Batch& batch = batches.at(closed++ % 2);
      Assemble({played}, batch.trajectory);
      transitions.Close(batch);
      for (const auto [from, to, rows] : ledger.Add(batch).frames)
        ring.CopyRows(to, batch.trajectory.frames, from, rows);
    }
  }

  // A transition as text, whatever rows it is in.
  std::multiset<std::string> Drawable(DrawShape shape) const {
    const Drawing drawing(ledger, shape, 0.5);
    std::map<int32_t, std::string> by_row;
    for (int64_t draw = 0; draw < shape.draws; ++draw) {
      std::string& text = by_row[drawing.chain[draw]] = Text(drawing.chain[draw]);
      for (int64_t i = draw * shape.agents; i < (draw + 1) * shape.agents; ++i) {
        absl::StrAppend(&text, " ", drawing.present[i], " ", drawing.reward[i], " ",
                        drawing.discount[i]);
        if (drawing.discount[i] > 0) text += Text(drawing.next[draw]);
      }
    }
    std::multiset<std::string> all;
    for (const auto& [row, text] : by_row) all.insert(text);
    return all;
  }

  std::string Text(int32_t row) const {
    std::string text;
    for (const Column& column : ring.columns())
      text.append(column.Row<char>(row), column.row_bytes());
    return text;
  }

  Rollout rollout;
  int slots;
  Ledger ledger;
  Frames ring{rollout.spec()};
  Transitions transitions{rollout.spec()};
  std::array<Batch, 2> batches = {Batch(rollout.spec()), Batch(rollout.spec())};
  size_t closed = 0;
  int64_t round = 0;
};

TEST(Replay, HoldsTheSameReturnsHoweverPlayIsCutIntoRounds) {
  for (const auto make : {MakeTurnGame, MakeAimGame, MakeScoutGame}) {
    Filling whole(make(), 3, 42, 1000);
    whole.Play(1);
    const DrawShape shape = {
        .draws = 3000, .agents = whole.rollout.spec().agent_count(), .n_step = 3};
    ASSERT_EQ(std::ssize(whole.Drawable(shape)), whole.ledger.steps());
    for (const int length : {1, 2, 7}) {
      Filling cut(make(), 3, length, 1000);
      cut.Play(42 / length);
      EXPECT_EQ(cut.ledger.added(), whole.ledger.added()) << "each frame is held once";
      EXPECT_EQ(cut.Drawable(shape), whole.Drawable(shape)) << length;
    }
  }
}

// Each of the game's three steps pays 1, and it is then truncated.
std::unique_ptr<Environment> MakeSteadyGame() {
  return Must(MakeEnvironment("matrix/table", R"({"payoffs": [[1]], "max_cycles": 3})"));
}

TEST(Replay, SumsRewardsUpToATimeLimitAndBootstrapsFromTheFinalFrame) {
  Filling filling(MakeSteadyGame(), 1, 2, 100);
  filling.Play(6);
  const Drawing drawing(filling.ledger, {.draws = 200, .agents = 2, .n_step = 4}, 0.5);
  std::set<std::pair<float, float>> seen;
  for (int draw = 0; draw < 200; ++draw) {
    seen.emplace(drawing.reward[2 * draw], drawing.discount[2 * draw]);
    EXPECT_EQ(filling.ring.observation(0).Row<float>(drawing.next[draw])[2], 1)
        << "it shows a last play";
  }
  EXPECT_THAT(
      seen, testing::ElementsAre(std::pair(1, 0.5), std::pair(1.5, 0.25), std::pair(1.75, 0.125)));
}

TEST(Replay, FollowsOnePlayersTurnsAndNeverBootstrapsPastTheEnd) {
  Filling filling(MakeTurnGame(), 2, 3, 100);
  filling.Play(5);
  const Drawing drawing(filling.ledger, {.draws = 100, .agents = 2, .span = 3, .recurrent = true},
                        0.5);
  for (int draw = 0; draw < 100; ++draw) {
    const auto age_at = [&](int step) {
      return static_cast<int>(*filling.ring.state().Row<float>(drawing.chain[4 * draw + step]));
    };
    const int mover = age_at(0) % 2;
    const auto of = [&](const std::vector<float>& array, int step, int agent) {
      return array[(3 * draw + step) * 2 + agent];
    };
    EXPECT_EQ(of(drawing.present, 0, 1 - mover), 0);
    EXPECT_EQ(of(drawing.discount, 0, mover), age_at(0) < 2 ? 0.5 : 0);
    EXPECT_EQ(of(drawing.present, 1, mover), age_at(0) < 2 ? 1 : 0);
    EXPECT_EQ(age_at(1), 2 + mover);
    EXPECT_EQ(of(drawing.discount, 1, mover) + of(drawing.present, 2, mover), 0);
  }
}

TEST(Replay, NeverRunsOnIntoAnEpisodeThatBeganWhenItsSlotMoved) {
  Filling filling(MakeSteadyGame(), 1, 2, 100);
  for (int i = 0; i < 5; ++i) filling.Play(1, /*skipped=*/1);
  const Drawing drawing(filling.ledger, {.draws = 100, .agents = 2, .n_step = 5}, 0.5);
  EXPECT_EQ(std::ranges::max(drawing.reward), 1.5);
  EXPECT_EQ(std::ranges::min(drawing.discount), 0.25);
}

TEST(Replay, DropsOnlyTheOldestAndLeavesNoTransitionDangling) {
  for (const auto make : {MakeTurnGame, MakeAimGame, MakeScoutGame}) {
    Filling small(make(), 3, 4, 2 * (12 + 3));
    Filling large(make(), 3, 4, 2000);
    for (int round = 0; round < 20; ++round) {
      small.Play(1);
      large.Play(1);
      const DrawShape shape = {
          .draws = 6000, .agents = small.rollout.spec().agent_count(), .n_step = 2};
      const std::multiset<std::string> kept =
          small.Drawable({.draws = 500, .agents = shape.agents, .n_step = 2});
      ASSERT_EQ(std::ssize(kept), small.ledger.steps());
      if (round % 6 == 1) {
        ASSERT_TRUE(std::ranges::includes(large.Drawable(shape), kept)) << round;
      }
    }
  }
}

TEST(Replay, DrawsByPriorityAndWeightsThatAway) {
  Filling filling(Must(MakeEnvironment("matrix/climbing", "{}")), 3, 1, 13, /*exponent=*/0.5);
  filling.Play(1);
  filling.ledger.NoteError(0, 1);
  filling.ledger.NoteError(1, 4);
  filling.ledger.NoteError(2, 16);
  filling.Play(1);  // which start at the greatest priority so far
  const Drawing drawing(filling.ledger, {.draws = 38000, .agents = 2}, 1);
  std::map<int, double> draws;
  std::map<int, double> weights;
  for (size_t draw = 0; draw < drawing.chain.size(); ++draw) {
    ++draws[drawing.chain[draw]];
    weights[drawing.chain[draw]] += drawing.weight[draw];
  }
  ASSERT_EQ(draws.size(), 6);
  for (const auto& [row, count] : draws) {
    EXPECT_NEAR(count, 2000 * (row < 2 ? row + 1 : 4), 300);
    EXPECT_NEAR(weights[row], 38000 / 6.0, 450);
  }
}

TEST(Replay, WeightsSequencesSoThatEveryTransitionCountsTheSame) {
  Filling filling(MakeSteadyGame(), 1, 3, 100);
  filling.Play(2);
  const Drawing drawing(filling.ledger, {.draws = 30000, .agents = 2, .span = 5, .recurrent = true},
                        1);
  std::map<int, double> weights;
  for (int draw = 0; draw < 30000; ++draw) {
    for (int step = 0, i = 5 * draw; step < 5; ++step, ++i) {
      if (drawing.present[2 * i] > 0) weights[drawing.chain[6 * draw + step]] += drawing.weight[i];
    }
  }
  ASSERT_EQ(weights.size(), 6);
  for (const auto& [row, weight] : weights) EXPECT_NEAR(weight, 25000, 1200);
}

TEST(ReplayFile, IsRefusedIfItIsAnothersOrAnyByteIsWrong) {
  const ScratchFolder folder;
  const Path path = folder.path() / "replay.bin";
  std::vector<std::byte> block(9, std::byte{7});
  ASSERT_OK(WriteReplayFile(path, "mine", 9, {absl::MakeSpan(block)}));
  const auto read = [&](const std::string& label) {
    block.assign(9, std::byte{0});
    return ReadReplayFile(path, label, [&](int64_t) { return Blocks{absl::MakeSpan(block)}; });
  };
  ASSERT_OK(read("mine"));
  EXPECT_THAT(block, testing::Each(std::byte{7}));
  EXPECT_THAT(ErrorOf(read("ours")), HasSubstr("it is \"mine\""));
  const std::string whole = Must(ReadFile(path));
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& bytes : {flipped, whole.substr(0, i)}) {
      std::ofstream(path) << bytes;
      EXPECT_FALSE(read("mine").ok()) << i;
    }
  }
}

}  // namespace
}  // namespace troupe
