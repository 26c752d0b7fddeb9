#include <string>

#include "learner/responder.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Has only a state.
class Dummy : public Algorithm {
 public:
  std::string device() const override { return "none"; }
  std::pmr::memory_resource* batch_memory() override { return std::pmr::get_default_resource(); }
  absl::StatusOr<Update> Prepare(const Batch& /*batch*/, int64_t /*round*/) override {
    return Update();
  }
  std::vector<PolicyWeights> Policies() const override { return {}; }
  Arrays Save() const override { return state; }
  absl::Status Load(const Arrays& arrays) override {
    state = arrays;
    return absl::OkStatus();
  }
  void DropReplay() override { ++drops; }

  Arrays state = {
      {"a/adam.mean", {{1}, {1}}}, {"a/normalizer.mass", {{1}, {1}}}, {"a/parameters", {{1}, {1}}}};
  int drops = 0;
};

// A run of rounds of 100 steps.
struct Learner {
  explicit Learner(const std::string& response)
      : plan(PlanFor(MakeTurnGame()->spec(),
                     "algorithm: {name: iql, replay: {warmup_steps: 100}}\nrollout: {envs: 4, "
                     "length: 25}\nmonitor: {response: " +
                         response + "}")) {}

  Snapshot Take() const { return {{progress, algorithm.Save()}}; }
  Responder Start(bool lost_replay = false) {
    return {plan, directory, algorithm, progress, saver, [this] { return Take(); }, lost_replay};
  }
  std::vector<float> Values() const {
    std::vector<float> values;
    for (const auto& [name, array] : algorithm.state)
      values.insert(values.end(), array.values.begin(), array.values.end());
    return values;
  }

  RunPlan plan;
  ScratchFolder folder;
  RunDirectory directory{folder.path()};
  Metrics metrics;
  Dummy algorithm;
  Progress progress{plan.env};
  Saver saver{plan, directory, "none", metrics};
};

Findings ChangeFrom(int64_t env_steps) {
  v1::Alarm change;
  change.set_signal("critic_error");
  change.set_detector(v1::DETECTOR_NAME_CUSUM);
  change.mutable_onset()->set_env_steps(env_steps);
  change.mutable_shift()->set_after(2);
  return {.changes = {change}};
}

TEST(Responder, ByDefaultOnlyWritesAChangeDownAndKeepsTheRunFromBeforeItsOnset) {
  Learner learner("{}");
  {
    learner.progress.rounds = 5;
    Responder responder = learner.Start();
    // The monitor is in doubt from step 600 on, so no later snapshot will do.
    for (learner.progress.rounds = 6; learner.progress.rounds < 50'000; ++learner.progress.rounds)
      ASSERT_FALSE(responder.Heed({.quiet_env_steps = 600}));
    EXPECT_TRUE(responder.Heed(ChangeFrom(600)));
  }
  ASSERT_OK(learner.saver.SaveAndWait(learner.Take()));
  EXPECT_THAT(learner.directory.ListBeforeChanges(),
              ElementsAre(learner.directory.before_change(500).root()));
  EXPECT_THAT(Must(ReadFile(learner.directory.changes())),
              HasSubstr("critic_error,cusum,600,0,0.0,2.0,0.0,before-change/step-000000000500\n"));
  EXPECT_THAT(learner.Values(), ElementsAre(1, 1, 1));
  EXPECT_EQ(learner.algorithm.drops, 0);
}

TEST(Responder, MakesEachResponseThatIsAskedForAndNoOther) {
  const auto after = [](const std::string& response) {
    Learner learner(response);
    learner.Start().Heed(ChangeFrom(1));
    std::vector<float> values = learner.Values();
    values.push_back(static_cast<float>(learner.algorithm.drops));
    return values;
  };
  EXPECT_THAT(after("{reset_optimizers: true}"), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(after("{reset_normalizers: true}"), ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(after("{drop_replay: true}"), ElementsAre(1, 1, 1, 1));
}

TEST(Responder, IsUnsettledByAResponseAndByAResumeThatIsNotSeamless) {
  Learner learner("{exploration: 0.5}");
  // Of the episodes that end ten rounds after a start.
  const auto unsettled = [&](bool lost_replay = false) {
    Responder responder = learner.Start(lost_replay);
    learner.progress.rounds += 10;
    v1::ReportRequest report;
    report.add_episodes(0);
    responder.Stamp(report);
    return report.unsettled();
  };
  EXPECT_FALSE(unsettled());
  learner.Start().Heed(ChangeFrom(1));
  EXPECT_TRUE(unsettled());
  EXPECT_FALSE(unsettled());
  EXPECT_TRUE(unsettled(/*lost_replay=*/true));
  learner.plan.config.set_total_steps(5'000'000);
  learner.Start();  // and crash
  EXPECT_TRUE(unsettled());
  EXPECT_FALSE(unsettled());
}

}  // namespace
}  // namespace troupe
