#include "learner/reception.h"
#include "core/wire.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;

class ReceptionTest : public testing::Test {
 protected:
  absl::Status Hello(int version) {
    v1::PlayRequest request;
    request.mutable_hello()->set_protocol_version(version);
    return reception_.Receive(request);
  }
  absl::Status Ready(const EnvSpec& spec) {
    v1::PlayRequest request;
    for (const auto& [fact, value] : spec.Fingerprint())
      (*request.mutable_ready()->mutable_fingerprint())[fact] = value;
    return reception_.Receive(request);
  }

  RunPlan plan_ = PlanFor(MakeAimGame()->spec(), "algorithm: {name: ippo}");
  Metrics metrics_;
  Rounds rounds_{1};
  Venue venue_{plan_, 42, rounds_, metrics_};
  Reception reception_{venue_, [](const v1::PlayResponse&) {}};
};

TEST_F(ReceptionTest, RefusesAnotherProtocolVersionAndMessagesOutOfOrder) {
  EXPECT_THAT(ErrorOf(Ready(plan_.env)), HasSubstr("Hello"));
  EXPECT_THAT(ErrorOf(Hello(99)), HasSubstr("protocol version 99"));
}

TEST_F(ReceptionTest, SaysHowTheEnvironmentsDiffer) {
  ASSERT_OK(Hello(kProtocolVersion));
  EnvSpec other = plan_.env;
  other.groups[0].observation.shape = {2};
  EXPECT_THAT(ErrorOf(Ready(other)),
              HasSubstr("observations: the actor has float32[2] and the learner float32[1]"));
  EXPECT_EQ(rounds_.actor_count(), 0);
}

TEST_F(ReceptionTest, DropsAnActorWhoPlaysForAnotherIncarnation) {
  ASSERT_OK(Hello(kProtocolVersion));
  ASSERT_OK(Ready(plan_.env));
  EXPECT_EQ(rounds_.actor_count(), 1);
  v1::PlayRequest request;
  request.mutable_trajectory()->set_incarnation(41);
  EXPECT_THAT(ErrorOf(reception_.Receive(request)), HasSubstr("another incarnation"));
  EXPECT_EQ(rounds_.actor_count(), 0);
}

}  // namespace
}  // namespace troupe
