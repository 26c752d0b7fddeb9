#include <cmath>
#include <iostream>

#include "envs/registry.h"
#include "learner/off_policy/mixer.h"
#include "learner/tensors/network.h"
#include "play/architecture.h"
#include "tests/support/algorithm_suite.h"

namespace troupe {
namespace {

using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

std::unique_ptr<Environment> MakeTable(std::string_view payoffs, int cycles = 1) {
  return Must(MakeEnvironment("matrix/table", absl::StrCat(R"({"payoffs": )", payoffs,
                                                           R"(, "max_cycles": )", cycles, "}")));
}

// [output][agent], of a one-shot game's shared policy.
Tensor OutputsOf(const Session& session) {
  const PolicyWeights policy = session.algorithm->Policies()[0];
  return Network(policy.shape, at::kFloat).Forward(at::tensor(policy.parameters), at::eye(2));
}

using EveryReplayer = AlgorithmSuite;

TEST_P(EveryReplayer, LearnsTheSameOnAnyNumberOfThreads) {
  const auto learn = [](int threads) {
    Session session(
        Must(MakeEnvironment("mpe/simple_spread", R"({"N": 12})")),
        Yaml("adam_epsilon: 0.01",
             absl::StrCat("rollout: {envs: 10, length: 30}\nlearner: {threads: ", threads, "}")));
    Must(session.Learn(session.Play()));
    return session.algorithm->Save();
  };
  const Arrays sharded = learn(5);
  for (const auto& [key, array] : learn(1))
    EXPECT_THAT(sharded.at(key).values, Pointwise(FloatNear(1e-4), array.values)) << key;
}

TEST_P(EveryReplayer, WaitsForTheWarmUpAndThenTakesItsShareOfSteps) {
  Session session(MakeTable("[[1, 0]]"),
                  absl::StrCat("rollout: {envs: 10, length: 1}\nalgorithm: {name: ", name(),
                               ", updates_per_step: 0.15, replay: {warmup_steps: 21}}"));
  const std::vector<PolicyWeights> initial = session.algorithm->Policies();
  for (int round = 0; round < 2; ++round)
    EXPECT_TRUE(std::isnan(Measured(Must(session.Learn(session.Play())), "value_loss")));
  EXPECT_EQ(session.algorithm->Policies(), initial);
  for (int round = 0; round < 8; ++round) Must(session.Learn(session.Play()));
  EXPECT_EQ(session.algorithm->Save().at("policy/agent/adam.steps").values[0],
            name() == "matd3" ? 6 : 12);
}

// Each step pays 1 and nothing ever ends the game, so every value is 1 / (1 - gamma).
TEST_P(EveryReplayer, BootstrapsThroughTimeLimitsAndNotThroughEnds) {
  for (const int cycles : {1, 3}) {
    Session session(
        MakeTable("[[1, 1], [1, 1]]", cycles),
        Yaml("gamma: 0.75, n_step: 2, updates_per_step: 1, target_rate: 0.1, learning_rate: 0.003",
             "rollout: {envs: 10, length: 5}\ntotal_steps: 600\nmodel: {hidden: 16}"));
    session.Train();
    const int agents = TraitsOf(name()).mixing == Mixing::kNone ? 1 : 2;
    EXPECT_NEAR(Measured(Must(session.Learn(session.Play())), "value_mean") / agents,
                cycles == 1 ? 1 : 4, 0.1);
  }
}

TEST_P(EveryReplayer, LearnsTheSameWhateverTheUnitOfReward) {
  const auto learn = [](std::string_view payoffs) {
    Session session(MakeTable(payoffs), Yaml("updates_per_step: 0.1",
                                             "rollout: {envs: 50, length: 1}\ntotal_steps: 100"));
    session.Train();
    return session.algorithm->Policies()[0].parameters;
  };
  EXPECT_THAT(learn("[[2, 0], [0, 1]]"),
              Pointwise(FloatNear(1e-5), learn("[[2048, 0], [0, 1024]]")));
}

TEST_P(EveryReplayer, StartsEmptyIfItsSavedReplayIsStale) {
  Session session(MakeTurnGame(), Yaml("", "rollout: {envs: 4, length: 5}"));
  const auto steps = [&] { return Measured(Must(session.Learn(session.Play())), "replay_steps"); };
  ASSERT_EQ(steps(), 16);
  const ScratchFolder folder;
  ASSERT_OK(session.algorithm->SaveReplay(folder.path() / "replay", 1));
  EXPECT_THAT(ErrorOf(session.algorithm->LoadReplay(folder.path() / "replay", 2)),
              HasSubstr("it is \"after round 1,"));
  EXPECT_EQ(steps(), 16);
}

INSTANTIATE_FOR_ALGORITHMS(EveryReplayer, testing::Values("iql", "vdn", "qmix", "maddpg", "matd3"));

// The illegal choice is given a huge value, which nothing corrects. It must not leak into a target.
TEST(QLearner, TakesItsTargetsMaximumOverLegalActionsOnly) {
  for (const char* double_q : {"true", "false"}) {
    Session session(
        MakeTurnGame(),
        absl::StrCat(
            "rollout: {envs: 64, length: 5}\nmodel: {hidden: []}\n",
            AlgorithmYaml("iql",
                          absl::StrCat("learning_rate: 1e-12, normalize_rewards: false, double_q: ",
                                       double_q))));
    Arrays state = session.algorithm->Save();
    for (const char* copy : {"policy/player/parameters", "policy/player/target"}) {
      for (int cue = 0; cue < 3; ++cue) state.at(copy).values[(cue + 1) % 3 * 3 + cue] = 1000;
    }
    ASSERT_OK(session.algorithm->Load(state));
    EXPECT_LT(Measured(Must(session.Learn(session.Play())), "value_loss"), 2);
  }
}

TEST(Mixer, KernelMatchesLibTorchOnOddShapes) {
  for (const auto& [agents, size] : {std::pair(1, 1), {3, 32}, {7, 19}}) {
    const std::vector<Tensor> single = {at::randn({5, agents}).requires_grad_(),
                                        at::randn({5, (agents + 2) * size + 1}).requires_grad_()};
    const Tensor given = at::randn({5, 1});
    const Tensor fused = MixMonotonically(single[0], single[1]);
    const Tensor plain =
        MixMonotonically(single[0].to(at::kDouble), single[1].to(at::kDouble)).to(at::kFloat);
    EXPECT_TRUE(at::allclose(fused, plain, 1e-4, 1e-4));
    const std::vector<Tensor> expected = torch::autograd::grad({plain}, single, {given});
    for (size_t i = 0; const Tensor& gradient : torch::autograd::grad({fused}, single, {given}))
      EXPECT_TRUE(at::allclose(gradient, expected[i++], 1e-4, 1e-4));
  }
}

TEST(Mixer, IsGreatestAtEachAgentsGreedyAction) {
  const Tensor actions = at::cartesian_prod({at::arange(4), at::arange(4), at::arange(4)});
  for (int trial = 0; trial < 200; ++trial) {
    const Tensor values = at::randn({4, 3});  // [choice][agent]
    const Tensor weights = at::randn({1, 5 * 8 + 1});
    const Tensor every =
        MixMonotonically(values.gather(0, actions), weights.expand({actions.size(0), -1}));
    ASSERT_TRUE(
        MixMonotonically(values.amax(0, /*keepdim=*/true), weights).ge(every).all().item<bool>());
  }
}

// The mean squared error of the team's value, over all the joint actions of a one-shot game.
double ErrorOfFit(const std::string& name, const Tensor& payoffs, std::string_view text) {
  Session session(
      MakeTable(text),
      absl::StrCat("rollout: {envs: 400, length: 1}\ntotal_steps: 8000\nalgorithm: {name: ", name,
                   ", exploration: {end: 1}, updates_per_step: 0.1, normalize_rewards: false, "
                   "learning_rate: 0.003, "
                   "learning_rate_schedule: linear, replay: {warmup_steps: 1}}"));
  session.Train();
  const Tensor values =
      OutputsOf(session).gather(0, at::cartesian_prod({at::arange(2), at::arange(2)}));
  Tensor team = values.sum(1);
  if (name == "qmix") {
    const Tensor weights =
        Network(HypernetworkShape(session.plan), at::kFloat, nullptr, /*by_row=*/true)
            .Forward(at::tensor(session.algorithm->Save().at("critic/mixer/parameters").values),
                     at::eye(2).view({1, 4}).expand({4, -1}));
    team = MixMonotonically(values, weights).flatten();
  }
  return (team / 2 - payoffs).square().mean().item<double>();
}

// The second step of the QMIX paper's game. No sum can come nearer than 1.5 to each of its entries.
TEST(Qmix, FitsAMonotonicGameThatVdnCannot) {
  const Tensor payoffs = at::tensor({0.0F, 1.0F, 1.0F, 8.0F});
  const double qmix = ErrorOfFit("qmix", payoffs, "[[0, 1], [1, 8]]");
  const double vdn = ErrorOfFit("vdn", payoffs, "[[0, 1], [1, 8]]");
  std::cout << "mean squared errors: qmix " << qmix << ", vdn " << vdn << "\n";
  EXPECT_LT(qmix, 0.01);
  EXPECT_NEAR(vdn, 2.25, 0.05);
}

// Cooperating is best for the pair, and defecting for each. They share one policy and one critic.
TEST(Maddpg, FollowsEachAgentsOwnRewardInAMixedGame) {
  const auto trained = [](const std::string& name) {
    const auto make = [] { return MakeTable("[[-1, [-3, 0]], [[0, -3], -2]]"); };
    Session session(make(),
                    "rollout: {envs: 100, length: 1}\ntotal_steps: 3000\n" +
                        AlgorithmYaml(name, "updates_per_step: 0.1, exploration: {end: 0.5}"));
    session.Train();
    return session.GreedyReturn(make());
  };
  EXPECT_EQ(trained("maddpg"), -2);
  EXPECT_EQ(trained("iql"), -2);
  EXPECT_EQ(trained("vdn"), -1);
}

}  // namespace
}  // namespace troupe
