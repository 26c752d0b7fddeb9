#include "learner/service.h"

#include <array>

#include "core/address.h"
#include "core/rpc.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

class ServiceTest : public testing::Test {
 protected:
  ServiceTest() {
    Must(MakeCredentials(ours_));
    Must(MakeCredentials(theirs_));
    rounds_.Open(0, std::make_shared<Publication>(Publication{.learners = {{"hash", "weights"}}}),
                 std::make_shared<Trajectory>(plan_.env));
  }

  std::unique_ptr<RpcServer> Serve(Role role) {
    return Must(RpcServer::Start(std::string(kAnyLocalPort), Must(LoadCredentials(ours_, role)),
                                 &service_));
  }

  static absl::Status GetWeights(const std::shared_ptr<grpc::Channel>& channel) {
    grpc::ClientContext context;
    SetTimeout(context, absl::Seconds(30));
    v1::GetWeightsRequest request;
    request.set_sha256("hash");
    v1::GetWeightsResponse response;
    return FromGrpc(v1::LearnerService::Stub(channel).GetWeights(&context, request, &response));
  }

  ScratchFolder folder_;
  Path ours_ = folder_.path() / "ours";
  Path theirs_ = folder_.path() / "theirs";
  RunPlan plan_ = PlanFor(MakeAimGame()->spec(), "algorithm: {name: ippo}");
  Metrics metrics_;
  Rounds rounds_{1};
  Venue venue_{plan_, 42, rounds_, metrics_};
  RunDirectory directory_{folder_.path()};
  Scoreboard scoreboard_{plan_, directory_, Progress(plan_.env), "cpu", metrics_};
  LearnerService service_{venue_, scoreboard_, [](auto /*take*/) { return absl::OkStatus(); }};
};

TEST_F(ServiceTest, GivesWeightsOnlyToThisClustersActors) {
  const std::unique_ptr<RpcServer> server = Serve(Role::kLearner);
  const auto as = [&](const Credentials& who) {
    return GetWeights(OpenChannel(server->address(), who, Role::kLearner));
  };
  const Credentials actor = Must(LoadCredentials(ours_, Role::kActor));
  Credentials stranger = Must(LoadCredentials(theirs_, Role::kActor));
  stranger.authority = actor.authority;

  ASSERT_OK(as(actor));
  EXPECT_TRUE(absl::IsPermissionDenied(as(Must(LoadCredentials(ours_, Role::kMonitor)))));
  EXPECT_TRUE(absl::IsUnavailable(as(stranger)));
  EXPECT_TRUE(absl::IsUnavailable(as({.authority = actor.authority})));
  EXPECT_TRUE(absl::IsUnavailable(
      GetWeights(grpc::CreateChannel(server->address(), grpc::InsecureChannelCredentials()))));
}

TEST_F(ServiceTest, AnotherRoleCannotPoseAsTheLearner) {
  const std::unique_ptr<RpcServer> impostor = Serve(Role::kActor);
  EXPECT_TRUE(absl::IsUnavailable(GetWeights(OpenChannel(
      impostor->address(), Must(LoadCredentials(ours_, Role::kActor)), Role::kLearner))));
}

TEST_F(ServiceTest, OnlyThisClustersActorsMayPlayAndOnlyItsOperatorMayPull) {
  const std::unique_ptr<RpcServer> server = Serve(Role::kLearner);
  const auto as = [&](const Path& cluster, Role role) {
    Credentials who = Must(LoadCredentials(cluster, role));
    who.authority = Must(LoadCredentials(ours_, role)).authority;
    return v1::LearnerService::Stub(OpenChannel(server->address(), who, Role::kLearner));
  };
  std::array<grpc::ClientContext, 4> calls;
  EXPECT_EQ(as(ours_, Role::kOperator).Play(&calls[0])->Finish().error_code(),
            grpc::PERMISSION_DENIED);
  EXPECT_EQ(as(theirs_, Role::kActor).Play(&calls[1])->Finish().error_code(), grpc::UNAVAILABLE);
  EXPECT_EQ(as(ours_, Role::kActor).Pull(&calls[2], {})->Finish().error_code(),
            grpc::PERMISSION_DENIED);
  EXPECT_EQ(as(theirs_, Role::kOperator).Pull(&calls[3], {})->Finish().error_code(),
            grpc::UNAVAILABLE);
  EXPECT_EQ(rounds_.actor_count(), 0);
}

}  // namespace
}  // namespace troupe
