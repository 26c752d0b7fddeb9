#include <array>
#include <numeric>
#include <set>
#include <vector>

#include "envs/registry.h"
#include "learner/witness.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;

struct Watched {
  Watched(std::unique_ptr<Environment> env, const std::string& shape)
      : plan(PlanFor(env->spec(), "algorithm: {name: ippo}\nrollout: " + shape)),
        rollout(std::move(env), 1, plan.config.rollout().length()) {}

  // The error at a probe is the number of the run's row.
  v1::ReportRequest Play(int round) {
    Trajectory played(plan.env);
    Must(rollout.Play(round, FirstSlots(plan.config.rollout().envs()), RandomLineUp(plan.env),
                      played));
    Assemble({played}, batch(round).trajectory);
    transitions.Close(batch(round));
    Testimony testimony = witness.Watch(batch(round), round);
    std::vector<float> errors(batch(round).probes.begin(), batch(round).probes.end());
    for (float& error : errors) error += static_cast<float>(round * plan.round_steps());
    return witness.Complete(std::move(testimony), errors);
  }
  Batch& batch(int round) { return batches.at(round % 2); }

  RunPlan plan;
  Rollout rollout;
  std::array<Batch, 2> batches = {Batch(plan.env), Batch(plan.env)};
  Transitions transitions{plan.env};
  Witness witness{plan, /*episodes=*/0, Episodes(plan.env)};
};

TEST(Witness, GivesEpisodesByStepAndSlotWithHowTheyOpened) {
  Watched watched(Must(MakeEnvironment("mpe/simple_speaker_listener",
                                       R"({"max_cycles": 4, "colours": "cmy"})")),
                  "{envs: 2, length: 6}");
  watched.Play(0);
  // The second episode of each slot opened in the round before.
  const float* opening = watched.batch(0).trajectory.frames.observation(1).Row<float>(4 * 2 + 1);
  const float mean = std::accumulate(opening, opening + 11, 0.0F) / 11;
  const v1::ReportRequest report = watched.Play(1);
  EXPECT_THAT(report.episodes(), ElementsAre(2, 3, 4, 5));
  EXPECT_THAT(report.env_steps(), ElementsAre(16, 16, 24, 24));
  EXPECT_EQ(report.signals(0).values(3),
            *watched.batch(1).trajectory.episodes.returns().Row<float>(3));
  EXPECT_EQ(report.signals(2).name(), "observation/speaker/mean");
  EXPECT_THAT(report.signals(2).values(), Each(FloatNear((0.65 + 0.65 + 0.15) / 3, 1e-6)));
  EXPECT_THAT(report.signals(3).values(), Each(FloatNear(0.2357, 1e-4)));
  EXPECT_NEAR(report.signals(4).values(1), mean, 1e-6);
}

TEST(Witness, ProbesEachEpisodeAtAnyOfItsOwnStepsWhateverRoundThatIsIn) {
  Watched watched(Must(MakeEnvironment("mpe/simple_spread", R"({"max_cycles": 30})")),
                  "{envs: 40, length: 16}");
  std::set<int64_t> steps;
  for (int round = 0; round < 20; ++round) {
    const v1::ReportRequest report = watched.Play(round);
    for (int i = 0; i < report.episodes_size(); ++i) {
      const auto row = static_cast<int64_t>(report.signals(3).values(i));
      ASSERT_EQ(row % 40, report.episodes(i) % 40);
      ASSERT_EQ(row / 40 / 30, report.episodes(i) / 40);
      steps.insert(row / 40 % 30);
    }
  }
  EXPECT_EQ(steps.size(), 30);
}

TEST(Witness, PassesOverTheFirstWaveOfEpisodesWhoseLengthsVaryAfterEachRestart) {
  Watched watched(MakeScoutGame(), "{envs: 64, length: 20}");
  const auto first_step = [&](int round) {
    return watched.Play(round).env_steps(0) / 64 - 20 * round;
  };
  EXPECT_EQ(first_step(0), 10);
  EXPECT_EQ(first_step(1), 1);
  EXPECT_EQ(first_step(3), 10);  // which does not follow on
}

}  // namespace
}  // namespace troupe
