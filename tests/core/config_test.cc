#include <array>
#include <string>

#include "absl/strings/str_replace.h"
#include "core/document.h"
#include "core/settings.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::string_view kLeast = "env:\n  name: mpe/simple_tag\nalgorithm:\n  name: mappo\n";

absl::StatusOr<RunPlan> With(std::string_view more) {
  return PlanFromYaml(absl::StrCat(kLeast, more));
}

TEST(Config, NeedsOnlyTheEnvironmentAndTheAlgorithm) {
  const RunPlan plan = Must(With(""));
  EXPECT_THAT(plan.config.model().hidden(), ElementsAre(64, 64));
  EXPECT_THAT(plan.policies, SizeIs(2));
  EXPECT_EQ(ErrorOf(PlanFromYaml("algorithm: {name: ippo}")), "run.yaml: env.name is required");
}

TEST(Config, ReadsValuesAsPeopleWriteThem) {
  const std::string yaml = absl::StrCat(
      "\xEF\xBB\xBF", kLeast,
      "  Learning-Rate: 3e-4\n  clip_values: False\ntotal_steps: 1e7\nseed: 10_000\ndevice: CPU\n");
  const v1::Config config = Must(PlanFromYaml(absl::StrReplaceAll(yaml, {{"\n", "\r\n"}}))).config;
  EXPECT_EQ(config.algorithm().learning_rate(), 3e-4);
  EXPECT_FALSE(config.algorithm().clip_values());
  EXPECT_EQ(config.total_steps(), 10'000'000);
  EXPECT_EQ(config.seed(), 10'000);
  EXPECT_EQ(config.device(), v1::DEVICE_CPU);
  EXPECT_EQ(Must(PlanFromYaml(absl::StrReplaceAll(yaml, {{"\n", "\r"}}))).config.seed(), 10'000);
}

TEST(Config, ErrorsNameTheLineAndTheFix) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"  epoch: 4", R"(run.yaml:5: unknown key "epoch"; did you mean "epochs"?)"},
      {"gamma: 0.9",
       R"(run.yaml:5: unknown key "gamma"; did you mean to put it under "algorithm"?)"},
      {"  gamma: 1.5", "run.yaml:5: algorithm.gamma must be at least 0 and at most 1, not 1.5"},
      {"  gamma: 0,9", "run.yaml:5: algorithm.gamma must be a number, such as 0.5"},
      {"  gamma: .nan", "must be a number"},
      {"  epochs: 2.5", "run.yaml:5: algorithm.epochs must be a whole number"},
      {"  epochs:", "not empty"},
      {"```", "remove the lines of ```"},
      {"seed:\u00a02\nactors: 1", "no-break spaces"},
      {"  name: ippo", R"(run.yaml:5: "name" is given twice)"},
      {"device: gpu0", "run.yaml:5: device cannot be"},
      {"  value_loss: squared\n  huber_delta: 1",
       "run.yaml:6: algorithm.huber_delta has no effect unless algorithm.value_loss is huber"},
      {"model: {initial_log_std: -1}", "run.yaml:5: model.initial_log_std has no effect"},
      {"  critic_input: observations", "has no effect unless the environment has a global state"},
      {"monitor: {ppr: {alpha: 1e-5}}", "could never raise an alarm"},

      {"monitor: {signals: [return, obsevation]}", R"(did you mean "observation"?)"},
      {"monitor: {response: {drop_replay: true}}",
       "run.yaml:5: monitor.response.drop_replay has no effect"},
      {"monitor: {response: {exploration_steps: 5}}", "has no effect unless the response has"},
      {"monitor: {signals: [], response: {reset_optimizers: true}}",
       "never a change to respond to"},
      {"model: {hidden: [4096, 4096, 4096, 4096, 4096]}", "lower model.hidden"},
      {"model: {chunk_length: 4}", "has no effect unless model.recurrent is true"},
      {"model: {encoder: flat}", "has no effect unless an observation or the state has a grid"},
      {"model: {convolutions: [{kernel: 3}]}", "model.convolutions.filters is required"},
      {"model: [1", "not valid YAML"},
      {"---\nseed: 2", "a second document"},
      {"a: &a [*a]", "past the limit"},
      {"rollout: {envs: 131072, length: 65536}", "lower rollout.envs"},
      {"policies:\n  hunters: {agents: [adversary_*]}", "run.yaml:5: agent_0 has no policy"},
      {"policies:\n  all: {agents: ['*']}", "run.yaml:6: adversary_0 and agent_0 cannot share"},
      {"policies:\n  prey: {agents: [agent0]}", R"(did you mean "agent_0"?)"},
      {"policies:\n  a: {agents: agent_0}\n  b: {agents: agent_0}", "agent_0 is in both"},
      {"policies:\n  =1+1: {agents: agent_0}", "must be a letter"},
  };
  for (const auto& [yaml, error] : cases) EXPECT_THAT(ErrorOf(With(yaml)), HasSubstr(error));
}

TEST(Config, RefusesASettingThatTheAlgorithmWouldIgnore) {
  EXPECT_THAT(
      ErrorOf(PlanFromYaml(
          "env: {name: mpe/simple_tag}\nalgorithm: {name: ippo, critic_input: state}")),
      HasSubstr("run.yaml:2: algorithm.critic_input has no effect unless algorithm.name is mappo"));
}

TEST(Config, RefusesACombinationThatCannotWorkWithTheReason) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"vmas/give_way", "{name: qmix}", "qmix takes the best of a list of actions"},
      {"vmas/give_way", "{name: mappo, advantage: counterfactual}", "averages over a list"},
      {"mpe/simple_tag", "{name: vdn}", "they play against each other"},
      {"matrix/matching_pennies", "{name: qmix}", "they play against each other"},
      {"matrix/climbing", "{name: matd3}\nmodel: {recurrent: true}", "has no recurrent critic"},
      {"matrix/climbing", "{name: maddpg, critic_input: agent_specific}", "from one input"},
      {"matrix/climbing", "{name: ippo, advantage: counterfactual}", "use coma"},
      {"mpe/simple_reference", "{name: mappo, advantage: difference}", "cannot say what a default"},
      {"matrix/climbing", "{name: qmix, epochs: 2}",
       "unless algorithm.name is mappo, ippo, coma, aa or paa"},
      {"matrix/climbing", "{name: qmix, value_clip: 2}", "unless algorithm.name is mappo"},
      {"matrix/climbing", "{name: coma, replay: {steps: 9}}", "unless algorithm.name is iql"},
      {"matrix/climbing", "{name: matd3, target_noise: 0.1}", "unless actions are continuous"},
      {"matrix/climbing", "{name: iql, replay: {steps: 900}}", "raise algorithm.replay.steps"},
      {"mpe/simple_spread, params: {N: 9}", "{name: iql, replay: {megabytes: 1}}",
       "raise algorithm.replay.megabytes"},
      {"mpe/simple_spread, params: {N: 50}", "{name: iql, batch_size: 1e6}",
       "lower algorithm.batch_size"},

      {"matrix/climbing, params: {observe_actions: no}", "{name: iql}",
       "unless max_cycles is above 1"},
      {"vmas/navigation, params: {n_agents: 30}", "{name: mappo}", "there is room for"},
  };
  for (const auto& [env, algorithm, error] : cases)
    EXPECT_THAT(
        ErrorOf(PlanFromYaml(absl::StrCat("env: {name: ", env, "}\nalgorithm: ", algorithm))),
        HasSubstr(error));
}

TEST(Config, EveryAlgorithmsDefaultsYieldToTheUserAndReadBack) {
  for (int i = 1; i < v1::AlgorithmName_descriptor()->value_count(); ++i) {
    const std::string name = ChoiceName(*v1::AlgorithmName_descriptor()->value(i));
    const RunPlan plan = Must(PlanFromYaml(
        "env: {name: matrix/table}\nmodel: {hidden: []}\nrollout: {envs: 7}\nalgorithm: {name: " +
        name + "}"));
    EXPECT_EQ(plan.config.rollout().envs(), 7);
    EXPECT_EQ(plan.config.rollout().length() == 128,
              name.ends_with("ppo") || name.ends_with("aa") || name == "coma");
    const RunPlan again = Must(PlanFromYaml(plan.ResolvedYaml()));
    EXPECT_EQ(again.ResolvedYaml(), plan.ResolvedYaml());
    EXPECT_EQ(again.config.algorithm().advantage(), plan.config.algorithm().advantage());
  }
}

TEST(Config, ChecksTheEnvironmentsOwnParameters) {
  EXPECT_THAT(ErrorOf(PlanFromYaml(
                  "algorithm: {name: ippo}\nenv:\n  name: mpe/simple_spread\n  params:\n    N: 0")),
              HasSubstr("run.yaml:5: env.params.N must be at least 1"));
  EXPECT_THAT(ErrorOf(PlanFromYaml("algorithm: {name: ippo}\nenv: {name: simple_spread_v3}")),
              HasSubstr(R"(did you mean "mpe/simple_spread"?)"));
}

TEST(Config, OverridesWinAndAreBlamedForTheirOwnMistakes) {
  Document document = Must(Document::Parse(std::string(kLeast), "run.yaml"));
  ASSERT_OK(document.Override("model.hidden=[8, 9]"));
  ASSERT_OK(document.Override("env.params.num_good=2"));
  const RunPlan plan = Must(PlanRun(document));
  EXPECT_THAT(plan.config.model().hidden(), ElementsAre(8, 9));
  EXPECT_EQ(plan.env.agent_count(), 5);
  ASSERT_OK(document.Override("sed=2"));
  EXPECT_THAT(ErrorOf(PlanRun(document)), HasSubstr(R"(argument "sed=2": unknown key)"));
  EXPECT_THAT(ErrorOf(document.Override("seed")), HasSubstr("expected key=value"));
}

TEST(Config, ResolvedFormReadsBackTheSame) {
  const RunPlan plan = Must(
      With("  clip_values: no\n  critic_learning_rate: 1e-5\npolicies:\n"
           "  'on': {agents: ['*y_[02]']}\n  b: {agents: adversary_1}\n  c: {agents: agent_0}"));
  const RunPlan again = Must(PlanFromYaml(plan.ResolvedYaml()));
  EXPECT_EQ(again.ResolvedYaml(), plan.ResolvedYaml());
  EXPECT_EQ(again.policies[0].name, "on");
  EXPECT_THAT(again.policies[0].agents, ElementsAre(0, 2));
}

TEST(Config, AResumeMayChangeOnlyWhatLeavesLearningAlone) {
  const v1::Config before = Must(With("")).config;
  EXPECT_THAT(ForbiddenChanges(before, Must(With("actors: 9\ntotal_steps: 5")).config), IsEmpty());
  EXPECT_THAT(ForbiddenChanges(before, Must(With("  epochs: 9")).config),
              ElementsAre("algorithm.epochs was 4 and is now 9"));
}

}  // namespace
}  // namespace troupe
