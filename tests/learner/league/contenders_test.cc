#include "learner/league/contenders.h"

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "envs/registry.h"
#include "learner/league/usher.h"
#include "tests/support/algorithm_suite.h"
#include "tests/support/cards.h"

namespace troupe {
namespace {

constexpr int64_t kRock = 1;
constexpr int64_t kPaper = 2;

// The main learner meets rock, and its exploiter paper, from either seat.
class EveryAlgorithmInALeague : public AlgorithmSuite {
 protected:
  void SetUp() override {
    AlgorithmSuite::SetUp();
    if (IsSkipped()) return;
    const bool replays = TraitsOf(name()).family != Family::kPolicyGradient;
    plan_ = Must(PlanFromYaml(
        "env: {name: matrix/rock_paper_scissors}\n" +
        Yaml(replays ? "updates_per_step: 0.05, learning_rate: 0.003" : "learning_rate: 0.002",
             "rollout: {envs: 64, length: 4}\ntotal_steps: 12800\nleague: {matchmaking: alphastar, "
             "league_exploiters: 0}")));
    contenders_ = Must(Contenders::Make(plan_, MakeAlgorithm));
  }

  void Train() {
    const Card card = Must(Card::From(
        AnswerOf({{16, {-1, kRock}}, {16, {kRock, -1}}, {16, {-2, kPaper}}, {16, {kPaper, -2}}}),
        CharterOf(plan_)));
    Usher usher(plan_, Must(Referee::For("return", plan_.env, plan_.teams)), 2);
    Transitions transitions(plan_.env);
    std::array<Batch, 2> batches = {Batch(plan_.env), Batch(plan_.env)};
    std::vector<Rollout> rollouts;
    rollouts.reserve(2);
    for (int learner = 0; learner < 2; ++learner)
      rollouts.emplace_back(Must(MakeEnvironment(plan_.config.env())), 1, 4, plan_.env.recording);
    for (int64_t round = 0; round < plan_.total_rounds(); ++round) {
      std::vector<Trajectory> pieces(2, Trajectory(plan_.env));
      for (int learner = 0; learner < 2; ++learner) {
        LineUp seats = Must(SeatByName(plan_.env, contenders_->PoliciesOf(learner)));
        for (Seat& seat : seats) seat.exploration = Exploration(plan_, round);
        std::vector<int> slots = FirstSlots(32 * (learner + 1));
        slots.erase(slots.begin(), slots.end() - 32);
        Must(rollouts[learner].Play(round, slots, ProgrammeOf(card, seats), pieces[learner]));
      }
      Batch& batch = batches.at(round % 2);
      Assemble(pieces, batch.trajectory);
      usher.Watch(batch.trajectory, card);
      transitions.Close(batch);
      Must(Must(contenders_->Prepare(batch, round))());
    }
  }

  // Each seat's likeliest move.
  std::string MovesOf(int learner) const {
    Rollout rollout(Must(MakeEnvironment(plan_.config.env())), 1, 1, {}, Choice::kGreedy);
    Trajectory played(plan_.env);
    Must(rollout.Play(0, {0}, Must(SeatByName(plan_.env, contenders_->PoliciesOf(learner))),
                      played));
    const auto* actions = played.decisions.action(0).Row<int32_t>(0);
    return {"rps"[actions[0]], "rps"[actions[1]]};
  }

  RunPlan plan_;
  std::unique_ptr<Contenders> contenders_;
};

TEST_P(EveryAlgorithmInALeague, HasEachLearnerAnswerItsOwnOpponentAndCanResumeAndResetIt) {
  const std::vector<PolicyWeights> first = contenders_->Policies();
  Train();
  const Arrays saved = contenders_->Save();
  plan_.config.set_seed(2);
  contenders_ = Must(Contenders::Make(plan_, MakeAlgorithm));
  ASSERT_OK(contenders_->Load(saved));
  EXPECT_EQ(MovesOf(0), "pp");
  EXPECT_EQ(MovesOf(1), "ss");

  ASSERT_OK(contenders_->Reset(1));
  EXPECT_EQ(contenders_->PoliciesOf(1), first);
  EXPECT_EQ(MovesOf(0), "pp");
}

INSTANTIATE_FOR_ALGORITHMS(EveryAlgorithmInALeague, testing::ValuesIn(AlgorithmNames()));

}  // namespace

}  // namespace troupe
