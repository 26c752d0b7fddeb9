#include <algorithm>
#include <cmath>
#include <complex>
#include <iostream>
#include <map>
#include <numbers>

#include "envs/registry.h"
#include "tests/support/algorithm_suite.h"

namespace troupe {
namespace {

using testing::FloatNear;
using testing::Pointwise;

using EveryPolicyGradient = AlgorithmSuite;

TEST_P(EveryPolicyGradient, FindsTheActorsProbabilitiesUnchangedBeforeItsFirstStep) {
  for (const char* params : {"{}", R"({"continuous_actions": true})"}) {
    if (params[1] != '}' && !TakesContinuousActions(name())) continue;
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

TEST_P(EveryPolicyGradient, StandardizesByTheMomentsThatTheActorHad) {
  Session session(MakeTurnGame(),
                  Yaml("learning_rate: 1e-12",
                       "rollout: {envs: 50, length: 10}\nmodel: {normalize_observations: true}"));
  session.Scramble();
  for (int round = 0; round < 2; ++round)
    EXPECT_NEAR(Measured(Must(session.Learn(session.Play())), "approximate_kl"), 0, 1e-6);
  // Each of its three inputs is 1 a third of the time.
  const std::vector<float> published = session.algorithm->Policies()[0].parameters;
  EXPECT_NEAR(published[0], 1.0 / 3, 0.1);
  EXPECT_NEAR(published[3], std::sqrt(4.5), 0.1);
}

// Chunks cross episodes, deaths, turns and rounds here.
TEST_P(EveryPolicyGradient, ResetsRecurrentStateWhereTheActorDid) {
  for (const auto make : {MakeTurnGame, MakeScouts}) {
    Session session(make(), Yaml("epochs: 1, learning_rate: 1e-12",
                                 "rollout: {envs: 5, length: 13}\nmodel: {recurrent: true, "
                                 "layer_norm: true, chunk_length: 7}"));
    session.Scramble();
    for (int round = 0; round < 4; ++round)
      EXPECT_NEAR(Measured(Must(session.Learn(session.Play())), "approximate_kl"), 0, 1e-6);
  }
}

// With one minibatch, an update is a sum over slots. Were any row credited to another slot or
// shard, their order would matter.
TEST_P(EveryPolicyGradient, LearnsTheSameWhateverTheOrderOfSlotsAndTheThreads) {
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

TEST_P(EveryPolicyGradient, StaysFiniteWhenEveryAdvantageIsEqual) {
  Session session(Must(MakeEnvironment("matrix/table", R"({"players": 1, "payoffs": [1]})")),
                  Yaml("", "rollout: {envs: 4, length: 4}"));
  EXPECT_NEAR(Measured(Must(session.Learn(session.Play())), "policy_loss"), 0, 1e-2);
}

INSTANTIATE_FOR_ALGORITHMS(EveryPolicyGradient, testing::Values("mappo", "ippo", "coma", "paa"));

// Until a sampled play earns 12 of the 16, and at most 300.
int RoundsToLearnContributions(std::string_view advantage, int seed) {
  Session session(
      Must(MakeEnvironment("matrix/contributions", "{}")),
      absl::StrCat("seed: ", seed, "\nrollout: {envs: 16, length: 1}\nlearner: {threads: 1}\n",
                   "algorithm: {name: mappo, critic_learning_rate: 3e-3, advantage: ", advantage,
                   "}"));
  for (double recent = 4; recent < 12 && session.round < 300;) {
    const Trajectory trajectory = session.Play();
    recent = std::lerp(recent, Score(session.plan.env, {}, trajectory.episodes).return_mean, 0.3);
    Must(session.Learn(trajectory));
  }
  return static_cast<int>(session.round);
}

TEST(CreditAssignment, SixteenAgentsLearnSoonerFromTheirOwnShareThanFromTheSum) {
  std::map<std::string, int> rounds;
  for (const char* advantage : {"gae", "counterfactual", "difference"}) {
    for (int seed = 11; seed <= 15; ++seed)
      rounds[advantage] += RoundsToLearnContributions(advantage, seed);
    std::cout << advantage << " took " << rounds[advantage] * 16 / 5 << " env steps on average\n";
  }
  EXPECT_LT(rounds["counterfactual"], 0.9 * rounds["gae"]);
  EXPECT_LT(rounds["difference"], 0.8 * rounds["gae"]);
}

// A baseline that averaged over the partner's action instead would leave no gradient at all.
TEST(CreditAssignment, ComaFindsTheBetterEquilibriumOfTheCoordinationGame) {
  for (int seed = 1; seed <= 5; ++seed) {
    Session session(
        Must(MakeEnvironment("matrix/coordination", "{}")),
        absl::StrCat(
            "seed: ", seed,
            "\nrollout: {envs: 64, length: 1}\ntotal_steps: 1280\nalgorithm: {name: coma}"));
    session.Train();
    EXPECT_EQ(session.GreedyReturn(Must(MakeEnvironment("matrix/coordination", "{}"))), 2) << seed;
  }
}

TEST(IndependentLearners, CircleTheEquilibriumOfMatchingPenniesAndNeverSettle) {
  Session session(
      Must(MakeEnvironment("matrix/matching_pennies", "{}")),
      "rollout: {envs: 256, length: 1}\nmodel: {hidden: []}\npolicies: {a: {agents: agent_0}, b: "
      "{agents: agent_1}}\n"
      "algorithm: {name: ippo, epochs: 1, minibatches: 1, learning_rate: 0.003, entropy_weight: "
      "0}");
  std::complex<double> last;
  double turns = 0;
  double late_distance = 0;
  for (int round = 0; round < 2000; ++round) {
    const Trajectory trajectory = session.Play();
    const NamedValues shares = Score(session.plan.env, {}, trajectory.episodes).metrics;
    const std::complex<double> now = {shares[0].second - 0.5, shares[2].second - 0.5};
    if (round > 100) turns += std::arg(now / last) / (2 * std::numbers::pi);
    if (round >= 1900) late_distance += std::abs(now) / 100;
    last = now;
    Must(session.Learn(trajectory));
  }
  std::cout << "they went round " << -turns << " times, and ended " << late_distance << " away\n";
  // The matcher chases the other's choice, who flees from its own: that is clockwise.
  EXPECT_LT(turns, -1.5);
  EXPECT_GT(late_distance, 0.25);
}

}  // namespace
}  // namespace troupe
