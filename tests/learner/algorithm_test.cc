#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "envs/registry.h"
#include "learner/algorithm.h"
#include "learner/mailbox.h"
#include "learner/trainer.h"
#include "play/evaluate.h"
#include "play/rollout.h"
#include "play/scores.h"
#include "tests/support/games.h"
#include "tests/support/session.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr std::string_view kEveryLayer =
    "normalize_observations: true, layer_norm: true, recurrent: true, recurrent_size: 16, "
    "chunk_length: 3";

// What every algorithm must do, on every device.
class EveryAlgorithm : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  void SetUp() override {
    if (std::get<1>(GetParam()) == "cpu") return;
    SKIP_WITHOUT_GPU();
  }

  static std::string Yaml(std::string_view algorithm, std::string_view more) {
    const auto& [name, device] = GetParam();
    return absl::StrFormat("device: %s\nalgorithm: {name: %s, %s}\n%s", device, name, algorithm,
                           more);
  }

  static double TrainedReturn(std::unique_ptr<Environment> (*make)(), std::string_view more) {
    Session session(make(), Yaml("learning_rate: 0.003",
                                 absl::StrCat("rollout: {envs: 64, length: 7}\n", more)));
    for (int i = 0; i < 60; ++i) Must(session.Learn(session.Play()));
    const Episodes episodes = Must(Evaluate(make(), session.Seats(), {.choice = Choice::kGreedy}));
    return Score(session.plan.env, session.plan.policies, episodes).return_mean;
  }
};

TEST_P(EveryAlgorithm, SolvesAMaskedTurnBasedGameWhoseRewardsComeLate) {
  EXPECT_EQ(TrainedReturn(MakeTurnGame, "model: {agent_id: true}"), 2);
  EXPECT_EQ(TrainedReturn(MakeTurnGame, "policies: {a: {agents: first}, b: {agents: second}}"), 2);
}

TEST_P(EveryAlgorithm, SolvesAContinuousTask) { EXPECT_GT(TrainedReturn(MakeAimGame, ""), -0.3); }

TEST_P(EveryAlgorithm, SolvesATaskWithPixelsMixedActionsAndDeaths) {
  // A policy that cannot see loses a third at each step.
  EXPECT_GT(TrainedReturn(MakeScoutGame, "model: {hidden: 32}"), 3.5);
  EXPECT_GT(TrainedReturn(MakeScoutGame, "model: {hidden: 32, encoder: flat}"), 3.5);
  EXPECT_GT(TrainedReturn(MakeScoutGame, absl::StrCat("model: {hidden: 32, ", kEveryLayer, "}")),
            3.5);
}

TEST_P(EveryAlgorithm, LearnsInBfloat16) {
  EXPECT_EQ(TrainedReturn(MakeTurnGame, "precision: bfloat16\nmodel: {hidden: 16}"), 2);
  EXPECT_GT(TrainedReturn(MakeScoutGame, absl::StrCat("precision: bfloat16\nmodel: {hidden: 32, ",
                                                      kEveryLayer, "}")),
            3);
}

TEST_P(EveryAlgorithm, FindsTheActorsProbabilitiesUnchangedBeforeItsFirstStep) {
  for (const char* params : {"{}", R"({"continuous_actions": true})"}) {
    Session session(Must(MakeEnvironment("mpe/simple_tag", params)),
                    Yaml("epochs: 1, minibatches: 1, learning_rate: 0.05",
                         "rollout: {envs: 5, length: 30}\nmodel: {agent_id: true}\n"
                         "policies: {a: {agents: ['adversary_[02]']}, b: {agents: adversary_1}, c: "
                         "{agents: agent_0}}"));
    Must(session.Learn(session.Play()));
    int checked = 0;
    for (const Measurement& measured : Must(session.Learn(session.Play()))) {
      if (measured.quantity.name != "approximate_kl") continue;
      EXPECT_NEAR(measured.value, 0, 1e-6) << measured.network;
      ++checked;
    }
    EXPECT_EQ(checked, 3);
  }
}

TEST_P(EveryAlgorithm, StandardizesByTheMomentsThatTheActorHad) {
  Session session(MakeAimGame(),
                  Yaml("learning_rate: 1e-12",
                       "rollout: {envs: 50, length: 9}\nmodel: {normalize_observations: true}"));
  session.Scramble();
  for (int round = 0; round < 2; ++round)
    EXPECT_NEAR(Measured(Must(session.Learn(session.Play())), "approximate_kl"), 0, 1e-6);
  // It sees -1, 0 and 1 equally often.
  const std::vector<float> published = session.algorithm->Policies()[0].parameters;
  EXPECT_NEAR(published[0], 0, 0.1);
  EXPECT_NEAR(published[1], std::sqrt(1.5), 0.1);
}

// Chunks cross episodes, deaths, turns and rounds here.
TEST_P(EveryAlgorithm, ResetsRecurrentStateWhereTheActorDid) {
  for (const auto make : {MakeTurnGame, MakeScoutGame}) {
    Session session(make(), Yaml("epochs: 1, learning_rate: 1e-12",
                                 "rollout: {envs: 5, length: 13}\nmodel: {recurrent: true, "
                                 "layer_norm: true, chunk_length: 7}"));
    session.Scramble();
    for (int round = 0; round < 4; ++round)
      EXPECT_NEAR(Measured(Must(session.Learn(session.Play())), "approximate_kl"), 0, 1e-6);
  }
}

TEST_P(EveryAlgorithm, GoesOnFromACheckpointWithTheSameBits) {
  const std::string yaml = Yaml("",
                                "rollout: {envs: 64, length: 24}\nlearner: {threads: 3}\nmodel: "
                                "{normalize_observations: true}");
  Session original(MakeAimGame(), yaml);
  Session resumed(MakeAimGame(), yaml);
  Must(original.Learn(original.Play()));
  ASSERT_OK(resumed.algorithm->Load(original.algorithm->Save()));
  const Trajectory next = original.Play();
  resumed.round = original.round;
  Must(original.Learn(next));
  Must(resumed.Learn(next));
  EXPECT_EQ(resumed.algorithm->Save(), original.algorithm->Save());
}

// With one minibatch, an update is a sum over slots. Were any row credited to another slot or
// shard, their order would matter.
TEST_P(EveryAlgorithm, LearnsTheSameWhateverTheOrderOfSlotsAndTheThreads) {
  const auto learn = [](bool reversed) {
    Session session(Must(MakeEnvironment("mpe/simple_adversary", "{}")),
                    Yaml("minibatches: 1, adam_epsilon: 0.01",
                         absl::StrCat("rollout: {envs: 40, length: 30}\nlearner: {threads: ",
                                      reversed ? 5 : 1, "}")));
    Trajectory trajectory = session.Play();
    if (reversed) std::ranges::reverse(trajectory.slots);
    Must(session.Learn(trajectory));
    return session.algorithm->Save();
  };
  const Arrays reversed = learn(true);
  for (const auto& [name, array] : learn(false)) {
    EXPECT_THAT(reversed.at(name).values, Pointwise(FloatNear(2e-5), array.values)) << name;
  }
}

TEST_P(EveryAlgorithm, IgnoresWhatIdleAgentsSeeAndDo) {
  const auto learn = [](uint8_t noise) {
    Session session(
        MakeTurnGame(),
        Yaml("", absl::StrCat("rollout: {envs: 8, length: 10}\nmodel: {", kEveryLayer, "}")));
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
  for (const std::string_view model : {std::string_view(), kEveryLayer}) {
    Session session(MakeTurnGame(),
                    Yaml("minibatches: 1",
                         absl::StrCat("rollout: {envs: 1, length: 1}\nmodel: {", model, "}")));
    for (int i = 0; i < 12; ++i) ASSERT_OK(session.Learn(session.Play()).status());
  }
}

TEST_P(EveryAlgorithm, StaysFiniteWhenEveryAdvantageIsEqual) {
  Session session(MakeAimGame(), Yaml("gamma: 0", "rollout: {envs: 4, length: 3}"));
  Trajectory trajectory = session.Play();
  std::fill_n(trajectory.frames.observation(0).Row<float>(0), trajectory.frames.rows(), 0);
  std::fill_n(trajectory.outcomes.reward().Row<float>(0), trajectory.outcomes.rows(), 1);
  EXPECT_EQ(Measured(Must(session.Learn(trajectory)), "policy_loss"), 0);
}

TEST_P(EveryAlgorithm, FailsRatherThanKeepANumberThatIsNotFinite) {
  Session session(MakeAimGame(), Yaml("", "rollout: {envs: 4, length: 4}"));
  Trajectory trajectory = session.Play();
  std::fill_n(trajectory.outcomes.reward().Row<float>(0), 16, 3e38F);
  EXPECT_THAT(ErrorOf(session.Learn(trajectory)), HasSubstr("diverged"));
}

TEST_P(EveryAlgorithm, IsPlayedWithWeightsThatLagByExactlyPolicyLag) {
  Session session(MakeAimGame(),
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

INSTANTIATE_TEST_SUITE_P(Named, EveryAlgorithm,
                         testing::Combine(testing::ValuesIn(AlgorithmNames()),
                                          testing::Values("cpu", "cuda")),
                         [](const auto& test) { return absl::StrJoin(test.param, "_"); });

}  // namespace
}  // namespace troupe
