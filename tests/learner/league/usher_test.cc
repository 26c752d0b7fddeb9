#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "envs/registry.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "learner/league/slice.h"
#include "learner/league/usher.h"
#include "learner/transitions.h"
#include "play/rollout.h"
#include "tests/support/cards.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t kLive = -1;
constexpr int64_t kRock = 1;
constexpr int64_t kPaper = 2;

// Episodes of five steps, in rounds of three. The learner always plays scissors.
class UsherTest : public testing::Test {
 protected:
  Verdicts Play(const std::vector<std::pair<int, std::vector<int64_t>>>& matches, int64_t round) {
    const Card card = Must(Card::From(AnswerOf(matches), CharterOf(plan_)));
    Trajectory played(plan_.env);
    Must(rollout_.Play(round, FirstSlots(2),
                       ProgrammeOf(card, LineUp(2, Must(ScriptedSeat("always:2", {})))), played));
    Batch& batch = batches_.at(round % 2);
    Assemble({played}, batch.trajectory);
    Verdicts verdicts = usher_.Watch(batch.trajectory, card);
    transitions_.Close(batch);
    for (int step = 0; step < 3; ++step) {
      const int64_t row = batch.trajectory.row(step, 0);
      for (int agent = 0; agent < 2; ++agent) {
        const char move = "rps"[batch.trajectory.decisions.action(0).Row<int32_t>(row)[agent]];
        seen_.at(agent) += batch.links.link().Row<Link>(row)[agent] != Link::kNone
                               ? absl::ascii_toupper(move)
                               : move;
      }
    }
    return verdicts;
  }

  RunPlan plan_ = Must(PlanFromYaml(
      "env: {name: matrix/rock_paper_scissors, params: {max_cycles: 5}}\nalgorithm: {name: ippo}\n"
      "rollout: {envs: 2, length: 3}\nleague: {matchmaking: pfsp}"));
  Rollout rollout_{Must(MakeEnvironment(plan_.config.env())), 1, 3};
  Usher usher_{plan_, Must(Referee::For("return", plan_.env, plan_.teams)), 1};
  std::array<Batch, 2> batches_ = {Batch(plan_.env), Batch(plan_.env)};
  Transitions transitions_{plan_.env};
  std::array<std::string, 2>
      seen_;  // each agent's moves in slot 0, in capitals if they are learnt from
};

TEST_F(UsherTest, ANewOpponentTakesOverOnlyBetweenEpisodesAndIsNeverLearntFrom) {
  Play({{2, {kLive, kRock}}}, 0);
  const Verdicts first = Play({{2, {kPaper, kLive}}}, 1);
  Play({{2, {kLive, kLive}}}, 2);
  const Verdicts second = Play({{2, {kRock, kPaper}}}, 3);
  EXPECT_THAT(seen_, ElementsAre("SSSSSppppprr", "rrrrrSSSSSpp"));

  ASSERT_EQ(first.results.size(), 1);
  EXPECT_EQ(first.results.at({kLive, kRock}).margin(), 2 * -10)
      << "it is credited to the line-up that began it";
  EXPECT_EQ(second.results.at({kPaper, kLive}).points(), 0);
  EXPECT_EQ(second.own[0].points, 2);
  EXPECT_EQ(second.own[0].returns, 2 * 5);
}

TEST_F(UsherTest, ASlotThatRestartsTakesTheNewLineUpAndItsCutEpisodeIsNoResult) {
  Play({{2, {kLive, kRock}}}, 0);
  EXPECT_TRUE(Play({{2, {kPaper, kLive}}}, 3).results.empty());
  EXPECT_EQ(Play({{2, {kPaper, kLive}}}, 4).results.at({kPaper, kLive}).games(), 2);
  EXPECT_EQ(seen_[1].substr(0, 3), "rrr");
}

TEST_F(UsherTest, RefusesACardThatMakesNoSense) {
  const v1::Charter charter = CharterOf(plan_);
  EXPECT_THAT(ErrorOf(Card::From(AnswerOf({{1, {kLive, kRock}}}), charter)),
              HasSubstr("leave slot 1 out"));
  EXPECT_FALSE(Card::From(AnswerOf({{3, {kLive, kRock}}}), charter).ok());
  EXPECT_FALSE(Card::From(AnswerOf({{2, {kLive}}}), charter).ok());
  EXPECT_FALSE(Card::From(AnswerOf({{2, {-2, kRock}}}), charter).ok());
  v1::ConsultResponse learns_from_a_member = AnswerOf({{2, {kLive, kRock}}});
  learns_from_a_member.mutable_matches(0)->set_learns(1, true);
  EXPECT_FALSE(Card::From(learns_from_a_member, charter).ok());
}

// Each transition, as the frame and the decision that it starts from, its reward and the frame that
// it leads to.
std::multiset<std::string> TransitionsOf(const Batch& batch, int first_slot, int count) {
  const auto bytes = [](const Table& table, int64_t row) {
    std::string all;
    for (const Column& column : table.columns())
      all.append(column.Row<char>(row), column.row_bytes());
    return all;
  };
  const Trajectory& round = batch.trajectory;
  std::multiset<std::string> found;
  for (int64_t row = 0; row < batch.links.rows(); ++row) {
    const int64_t slot = row % round.lane_count() - first_slot;
    for (int agent = 0; slot >= 0 && slot < count && agent < 2; ++agent) {
      const Link link = batch.links.link().Row<Link>(row)[agent];
      if (link == Link::kNone) continue;
      found.insert(
          absl::StrCat(slot, agent, static_cast<int>(link), bytes(round.frames, row),
                       bytes(round.decisions, row), batch.links.reward().Row<float>(row)[agent],
                       bytes(round.frames, batch.links.next_frame().Row<int32_t>(row)[agent])));
    }
  }
  return found;
}

TEST(Slice, HasItsSlotsTransitionsThroughTurnsDeathsAndMoves) {
  for (const auto make : {MakeTurnGame, MakeScoutGame}) {
    Rollout rollout(make(), 1, 3);
    std::array<Batch, 2> batches = {Batch(rollout.spec()), Batch(rollout.spec())};
    Batch part(rollout.spec());
    Transitions transitions(rollout.spec());
    // The gap restarts every slot.
    for (size_t closed = 0; const int round : {0, 1, 2, 7, 8}) {
      Batch& batch = batches.at(closed++ % 2);
      Must(rollout.Play(round, FirstSlots(9), RandomLineUp(rollout.spec()), batch.trajectory));
      transitions.Close(batch);
      Slice(batch, 2, 4, part);
      EXPECT_EQ(TransitionsOf(part, 0, 4), TransitionsOf(batch, 2, 4));
      EXPECT_FALSE(TransitionsOf(part, 0, 4).empty());
      for (const auto [row, earlier_row] : part.carried)
        EXPECT_LT(row, part.trajectory.frames.rows());
    }
  }
}

}  // namespace

}  // namespace troupe
