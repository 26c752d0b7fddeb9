#include <cmath>
#include <deque>

#include "core/wire.h"
#include "learner/evaluations.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;

class EvaluationsTest : public testing::Test {
 protected:
  static constexpr int64_t kVersion = 7;

  void Join(ActorId actor) {
    evaluations_.Join(
        actor, [this, actor](const EvaluationLease& lease) { leases_[actor].push_back(lease); });
  }

  void Open() {
    evaluations_.Open(std::make_shared<Publication>(Publication{kVersion, {{"hash", "weights"}}}));
  }

  Episodes Play(const EvaluationLease& lease) const {
    return Must(Evaluator(MakeAimGame(), Evaluation::Periodic(plan_.config))
                    .Play(LineUp(plan_.env.agent_count()), lease.first_slot, lease.slots));
  }

  absl::Status Deliver(ActorId actor, const EvaluationLease& lease, const Episodes& episodes) {
    v1::EvaluationResult result;
    result.set_weights_version(lease.weights->version);
    result.set_first_slot(lease.first_slot);
    EncodeEpisodes(episodes, *result.mutable_columns());
    return evaluations_.Deliver(actor, result);
  }

  RunPlan plan_ =
      PlanFor(MakeAimGame()->spec(),
              "algorithm: {name: ippo}\nevaluation: {interval_steps: 1, episodes: 150}");
  Evaluations evaluations_{plan_};
  std::map<ActorId, std::deque<EvaluationLease>> leases_;
};

TEST_F(EvaluationsTest, GivesTheSameEpisodesWhoeverComesAndGoes) {
  for (const ActorId actor : {1, 2, 3}) Join(actor);
  Open();
  EXPECT_EQ(evaluations_.FindWeights("hash"), "weights");
  ASSERT_OK(Deliver(1, leases_[1][0], Play(leases_[1][0])));
  EXPECT_FALSE(evaluations_.Leave(1));
  EXPECT_TRUE(evaluations_.Leave(2));
  EXPECT_TRUE(evaluations_.Leave(3));
  Join(4);
  for (const EvaluationLease& lease : leases_[4]) {
    EXPECT_FALSE(evaluations_.Collect(kVersion, absl::ZeroDuration()));
    ASSERT_OK(Deliver(4, lease, Play(lease)));
  }

  const Episodes alone = Play({.slots = 64});
  const Evaluations::Result result = evaluations_.Collect(kVersion, absl::ZeroDuration())
                                         .value_or(Evaluations::Result{Episodes(plan_.env)});
  EXPECT_EQ(result.episodes.rows(), 150);
  EXPECT_EQ(result.episodes.returns().bytes(), alone.returns().bytes());
  EXPECT_EQ(evaluations_.FindWeights("hash"), std::nullopt);
}

TEST_F(EvaluationsTest, TakesOnlyWhatIsOwedAndTakesItOnce) {
  for (const ActorId actor : {1, 2}) Join(actor);
  Open();
  const EvaluationLease lease = leases_[1][0];
  const Episodes good = Play(lease);
  EXPECT_THAT(ErrorOf(Deliver(2, lease, good)), HasSubstr("owes no lease"));
  EXPECT_THAT(ErrorOf(Deliver(1, lease, Episodes(plan_.env))), HasSubstr("has 0 bytes"));
  Episodes spoilt = good;
  *spoilt.returns().Row<float>(3) = NAN;
  EXPECT_THAT(ErrorOf(Deliver(1, lease, spoilt)), HasSubstr("nan"));
  ASSERT_OK(Deliver(1, lease, good));
  EXPECT_THAT(ErrorOf(Deliver(1, lease, good)), HasSubstr("owes no lease"));
}

}  // namespace
}  // namespace troupe
