#include <string>

#include "core/json.h"
#include "play/stages.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;

absl::StatusOr<RunPlan> With(const std::string& changes) {
  return PlanFromYaml(
      "algorithm: {name: mappo}\nrollout: {envs: 4, length: 25}\nenv:\n  name: mpe/simple_spread\n "
      " changes: " +
      changes);
}

TEST(Stages, BeginWithTheFirstRoundFromTheirStepAndKeepEarlierChanges) {
  const RunPlan plan = Must(
      With("[{at_step: 200, params: {damping: 0.5}}, {at_step: 301, params: {Local-Ratio: 1}}]"));
  std::vector<int> stages(6);
  for (int round = 0; round < 6; ++round) stages[round] = StageOfRound(plan.config, round);
  EXPECT_THAT(stages, testing::ElementsAre(0, 0, 1, 1, 2, 2));
  EXPECT_EQ(StageOfWeights(plan.config, 2), 0);
  const Json params = Json::parse(Must(MakeStage(plan.config.env(), 2, plan.env))->spec().params);
  EXPECT_EQ(params["damping"], 0.5);
  EXPECT_EQ(params["local_ratio"], 1);
}

TEST(Stages, AreCheckedBeforeTraining) {
  EXPECT_THAT(ErrorOf(With("[{at_step: 9, params: {dampin: 0}}]")),
              HasSubstr(R"(run.yaml:5: the change at step 9: unknown key "dampin")"));
  EXPECT_THAT(ErrorOf(With("[{at_step: 9, params: {N: 4}}]")), HasSubstr("spaces may not change"));
  EXPECT_THAT(ErrorOf(With("[{at_step: 9, params: {}}, {at_step: 8, params: {}}]")),
              HasSubstr("must be in order"));
  EXPECT_THAT(ErrorOf(With("[{params: {}}]")), HasSubstr("at_step is required"));
}

}  // namespace
}  // namespace troupe
