#include <cmath>

#include "envs/registry.h"
#include "learner/algorithm.h"
#include "learner/mailbox.h"
#include "learner/trainer.h"
#include "play/rollout.h"
#include "tests/support/algorithm_suite.h"
#include "tests/support/games.h"
#include "tests/support/session.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;

using testing::HasSubstr;

// What every algorithm must do, on every device.
class EveryAlgorithm : public AlgorithmSuite {
 protected:
  static bool replays() { return TraitsOf(name()).family != Family::kPolicyGradient; }

  // Settings under which a few hundred gradient steps solve a game in which each step stands alone.
  static std::string Brisk() {
    if (!replays()) return "learning_rate: 0.003";
    const bool climbs = TraitsOf(name()).family == Family::kDeterministic;
    return absl::StrCat(
        "gamma: 0.5, n_step: 1, target_rate: 0.05, ",
        climbs ? "updates_per_step: 0.03" : "updates_per_step: 0.02, learning_rate: 0.003");
  }

  static double TrainedReturn(std::unique_ptr<Environment> (*make)(), std::string_view more) {
    // Without clipping, a round bears only one pass.
    const int steps = 26880 * (replays() || TraitsOf(name()).clips ? 1 : 2);
    Session session(
        make(), Yaml(Brisk(), absl::StrCat("rollout: {envs: 64, length: 7}\ntotal_steps: ", steps,
                                           "\n", more)));
    session.Train();

    return session.GreedyReturn(make());
  }

  // Settings for a gradient step, or several, in even the smallest round.
  static std::string Often() { return replays() ? "updates_per_step: 1" : "minibatches: 1"; }
};

TEST_P(EveryAlgorithm, SolvesAMaskedTurnBasedGameWhoseRewardsComeLate) {
  EXPECT_EQ(TrainedReturn(MakeTurnGame, "model: {agent_id: true}"), 2);
  EXPECT_EQ(TrainedReturn(MakeTurnGame, "policies: {a: {agents: first}, b: {agents: second}}"), 2);
}

TEST_P(EveryAlgorithm, SolvesAContinuousTaskOrRefusesIt) {
  if (TakesContinuousActions(name())) {
    EXPECT_GT(TrainedReturn(MakeAimGame, ""), -0.3);
  } else {
    EXPECT_THAT(ErrorOf(PlanFromYaml("env: {name: vmas/navigation}\n" + AlgorithmYaml(name(), ""))),
                HasSubstr("agent_0's are continuous"));
  }
}

TEST_P(EveryAlgorithm, SolvesATaskWithPixelsActionsInPartsAndDeaths) {
  // A policy that cannot see loses a third at each step.
  EXPECT_GT(TrainedReturn(MakeScouts, "model: {hidden: 32}"), 3.5);
  EXPECT_GT(TrainedReturn(MakeScouts, "model: {hidden: 32, encoder: flat}"), 3.5);
  EXPECT_GT(
      TrainedReturn(MakeScouts, absl::StrCat("model: {hidden: 32, ", EveryLayer(name()), "}")),
      3.5);
}

TEST_P(EveryAlgorithm, LearnsInBfloat16) {
  EXPECT_EQ(TrainedReturn(MakeTurnGame, "precision: bfloat16\nmodel: {hidden: 16}"), 2);
  // The layers are the same for all, and without its instructions bfloat16 is slow.
  if (name() != "mappo") return;
  EXPECT_GT(TrainedReturn(MakeScouts, absl::StrCat("precision: bfloat16\nmodel: {hidden: 32, ",
                                                   EveryLayer(name()), "}")),
            3);
}

TEST_P(EveryAlgorithm, GoesOnFromACleanStopWithTheSameBits) {
  const std::string yaml = Yaml("",
                                "rollout: {envs: 64, length: 24}\nlearner: {threads: 3}\nmodel: "
                                "{normalize_observations: true}");
  const auto make = [] { return Must(MakeEnvironment("mpe/simple_speaker_listener", "{}")); };
  Session original(make(), yaml);
  Session resumed(make(), yaml);
  Must(original.Learn(original.Play()));
  const ScratchFolder folder;
  ASSERT_OK(original.algorithm->SaveReplay(folder.path() / "replay", 1));
  ASSERT_OK(resumed.algorithm->Load(original.algorithm->Save()));
  ASSERT_OK(resumed.algorithm->LoadReplay(folder.path() / "replay", 1));
  resumed.round = ++original.round;  // so that both start new episodes
  Must(original.Learn(original.Play()));
  Must(resumed.Learn(resumed.Play()));
  EXPECT_EQ(resumed.algorithm->Save(), original.algorithm->Save());
}

TEST_P(EveryAlgorithm, IgnoresWhatIdleAgentsSeeAndDo) {
  const auto learn = [](uint8_t noise) {
    Session session(
        MakeTurnGame(),
        Yaml(absl::StrCat(Often(), TraitsOf(name()).centralized ? ", critic_input: state" : ""),
             absl::StrCat("rollout: {envs: 8, length: 10}\nmodel: {", EveryLayer(name()), "}")));
    Trajectory trajectory = session.Play();
    for (int64_t i = 0; i < 2 * trajectory.decisions.rows(); ++i) {
      if (trajectory.frames.active().Row<uint8_t>(0)[i] != 0) continue;
      trajectory.frames.observation(0).Row<uint8_t>(0)[3 * i] = noise;
      trajectory.decisions.log_prob(0).Row<float>(0)[2 * i] = noise;
    }
    Must(session.Learn(trajectory));
    return session.algorithm->Save();
  };
  EXPECT_EQ(learn(0), learn(200));
}

TEST_P(EveryAlgorithm, StaysFiniteWithOneSampleOrNone) {
  for (const std::string& model : {std::string(), EveryLayer(name())}) {
    Session session(
        MakeTurnGame(),
        Yaml(Often(), absl::StrCat("rollout: {envs: 1, length: 1}\nmodel: {", model, "}")));
    for (int i = 0; i < 12; ++i) ASSERT_OK(session.Learn(session.Play()).status());
  }
}

TEST_P(EveryAlgorithm, FailsRatherThanKeepANumberThatIsNotFinite) {
  Session session(MakeScouts(), Yaml(Often(), "rollout: {envs: 4, length: 4}"));
  Trajectory trajectory = session.Play();
  std::fill_n(trajectory.outcomes.reward().Row<float>(0), 32, 3e38F);
  EXPECT_THAT(ErrorOf(session.Learn(trajectory)), HasSubstr("diverged"));
}

TEST_P(EveryAlgorithm, GivesTheCriticsErrorAtEachProbeAndLearnsTheSameWithoutThem) {
  const auto learn = [](const std::vector<int32_t>& probes) {
    Session session(MakeScouts(),
                    Yaml(Often(), absl::StrCat("rollout: {envs: 4, length: 12}\nmodel: {",
                                               EveryLayer(name()), "}")));
    Trajectory trajectory = session.Play();
    trajectory.outcomes.reward().Row<float>(1)[0] = 1000;
    Batch& batch = session.Close(trajectory);
    batch.probes = probes;
    Must(Must(session.algorithm->Prepare(batch, 0))());
    return std::pair(session.algorithm->critic_errors(), session.algorithm->Save());
  };
  const auto [errors, state] = learn({2, 1});
  EXPECT_THAT(errors, ElementsAre(testing::Lt(200), testing::FloatNear(1000, 200)));
  EXPECT_EQ(learn({}).second, state);
}

TEST_P(EveryAlgorithm, IsPlayedWithWeightsThatLagByExactlyPolicyLag) {
  Session session(MakeTurnGame(),
                  Yaml("", "rollout: {envs: 2, length: 2}\npolicy_lag: 2\ntotal_steps: 40"));
  Rounds rounds(2);
  std::vector<int64_t> versions;
  ActorId actor = 0;
  const LineUp seats = session.Seats();
  Mailbox<Lease> leases(10, [&](const Lease& lease) {
    versions.push_back(lease.weights->version);
    Trajectory trajectory(session.plan.env);
    Must(session.rollout.Play(lease.round, lease.slots, seats, trajectory));
    Must(rounds.Deliver(actor, lease.round, trajectory));
  });
  actor = rounds.Join([&](const Lease& lease) { leases.Post(lease); });
  Progress progress(session.plan.env);
  progress.rounds = 4;  // as after a resume
  ASSERT_OK(Trainer(session.plan, *session.algorithm, rounds, progress)
                .Run([] { return false; }, [](const RoundResult&) {}));
  leases.Drain();
  EXPECT_THAT(versions, ElementsAre(4, 4, 4, 5, 6, 7));
}

INSTANTIATE_FOR_ALGORITHMS(EveryAlgorithm, testing::ValuesIn(AlgorithmNames()));

}  // namespace
}  // namespace troupe
