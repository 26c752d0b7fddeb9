#include "learner/ppo/critic.h"

#include "envs/registry.h"
#include "learner/tensors/devices.h"
#include "tests/support/session.h"

namespace troupe {
namespace {

using testing::HasSubstr;

// A critic that does not learn, beside a session whose policies do not either.
struct Onlooker {
  Onlooker(std::unique_ptr<Environment> env, std::string_view algorithm, int length)
      : session(
            std::move(env),
            absl::StrCat("algorithm: {", algorithm,
                         ", epochs: 1, minibatches: 1, normalize_values: false, gae_lambda: 0}\n"
                         "model: {recurrent: true, chunk_length: 3}\nrollout: {envs: 4, length: ",
                         length, "}")),
        critic(session.plan, algorithm == "name: mappo" ? nullptr : session.plan.policies.data(),
               nullptr, *compute, RandomStream(1)) {}

  Critic::Lesson Watch() {
    const Batch& batch = session.Close(session.Play());
    return critic.Prepare(batch, DeviceBatch(session.plan, batch, at::kCPU), RandomStream(1));
  }

  std::unique_ptr<Compute> compute = OpenCpu({});
  Session session;
  Critic critic;
};

class RecurrentCritic : public testing::TestWithParam<std::string> {};

// Each one-step error depends on the state at both of its ends.
TEST_P(RecurrentCritic, GivesTheSameErrorsHoweverPlayIsCutIntoRounds) {
  for (const auto make : {MakeTurnGame, MakeScoutGame}) {
    const auto errors = [&](int length) {
      Onlooker onlooker(make(), GetParam(), length);
      std::vector<Tensor> found;
      for (int round = 0; round < 24 / length; ++round) {
        const Critic::Lesson lesson = onlooker.Watch();
        found.push_back(
            onlooker.critic.Appraise(lesson).advantages.masked_select(lesson.links.closed > 0));
      }
      return std::get<0>(at::cat(found).sort());
    };
    const Tensor whole = errors(24);
    ASSERT_GT(whole.numel(), 70);
    for (const int length : {1, 3}) EXPECT_TRUE(errors(length).allclose(whole, 0, 1e-5)) << length;
  }
}

TEST_P(RecurrentCritic, FindsInItsChunksTheValuesThatItAppraisedWith) {
  for (const auto make : {MakeTurnGame, MakeScoutGame}) {
    Onlooker onlooker(make(), GetParam(), 9);
    int checked = 0;
    for (int round = 0; round < 20; ++round) {
      const Critic::Lesson lesson = onlooker.Watch();
      const Critic::Appraisal appraisal = onlooker.critic.Appraise(lesson);
      const Tensor loss = onlooker.critic.Learn(lesson, appraisal, /*learning_rate=*/0, 1)[0];
      // Filling the last chunk up counts a sample twice.
      if (std::get<0>(at::_unique(lesson.itinerary.order)).numel() < lesson.itinerary.samples)
        continue;
      const Tensor expected = appraisal.advantages.square().sum() / 2 / lesson.links.closed.sum();
      EXPECT_NEAR(loss.item<float>(), expected.item<float>(), 1e-5);
      ++checked;
    }
    EXPECT_GT(checked, 0);
  }
}

// An agent-specific critic keeps its state as IPPO's does.
INSTANTIATE_TEST_SUITE_P(Every, RecurrentCritic, testing::Values("name: mappo", "name: ippo"));

TEST(AgentSpecificCritic, SeesItsOwnObservationTheStateAndItsId) {
  Onlooker onlooker(MakeTurnGame(), "name: mappo, critic_input: agent_specific", 2);
  const Tensor inputs = onlooker.Watch().inputs;
  // The second agent of the first slot, at step 1, when it is the one to move.
  const std::vector<float> row = ToVector(inputs[4 * 2 + 1]);
  EXPECT_EQ(row[0] + row[1] + row[2], 1);
  EXPECT_THAT(absl::MakeSpan(row).subspan(3), testing::ElementsAre(1, 0, 1));
}

std::vector<Measurement> LearnWith(std::string_view extensions, int rounds) {
  Session session(
      Must(MakeEnvironment("mpe/simple_spread", "{}")),
      absl::StrCat("rollout: {envs: 16, length: 25}\nmodel: {normalize_observations: true}\n"
                   "algorithm: {name: mappo, gamma: 0.5, learning_rate: 0.005, extensions: ",
                   extensions, "}"));
  for (int round = 1; round < rounds; ++round) Must(session.Learn(session.Play()));
  return Must(session.Learn(session.Play()));
}

TEST(ExampleExtensions, ThePenaltyHoldsThePolicyBack) {
  const auto excess = [](std::string_view extensions) {
    return Measured(LearnWith(extensions, 2), "excess_kl");
  };
  EXPECT_LT(excess("{kl_penalty: {weight: 100}}"), excess("{kl_penalty: {weight: 0}}") / 4);
}

TEST(ExampleExtensions, TheAttentionCriticLearnsValues) {
  const std::vector<Measurement> measurements = LearnWith("{attention_critic: {heads: 2}}", 100);
  EXPECT_GT(Measured(measurements, "explained_variance"), 0.25);
  EXPECT_THAT(Measured(measurements, "self_attention"),
              testing::AllOf(testing::Gt(0), testing::Lt(1)));
}

TEST(ExampleExtensions, MistakesAreNamed) {
  const auto error = [](const std::string& algorithm) {
    const RunPlan plan = PlanFor(MakeTurnGame()->spec(), "algorithm: {" + algorithm + "}");
    return ErrorOf(MakeAlgorithm(plan));
  };
  EXPECT_THAT(error("name: ippo, extensions: {kl_penalti: {}}"),
              HasSubstr(R"(did you mean "kl_penalty"?)"));
  EXPECT_THAT(error("name: ippo, extensions: {kl_penalty: {wieght: 1}}"),
              HasSubstr(R"(did you mean "weight"?)"));
  EXPECT_THAT(error("name: ippo, extensions: {attention_critic: {}}"),
              HasSubstr("a global critic"));
  EXPECT_THAT(error("name: mappo, extensions: {attention_critic: {}}"),
              HasSubstr("critic_input=observations"));
}

}  // namespace
}  // namespace troupe
