#include "learner/reception.h"

#include <cmath>
#include <deque>

#include "core/wire.h"
#include "learner/mailbox.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;

v1::PlayRequest HelloRequest(int version) {
  v1::PlayRequest request;
  request.mutable_hello()->set_protocol_version(version);
  return request;
}

v1::PlayRequest ReadyRequest(const EnvSpec& spec) {
  v1::PlayRequest request;
  for (const auto& [fact, value] : spec.Fingerprint())
    (*request.mutable_ready()->mutable_fingerprint())[fact] = value;
  return request;
}

class ReceptionTest : public testing::Test {
 protected:
  absl::Status Hello(int version) { return reception_.Receive(HelloRequest(version)); }
  absl::Status Ready(const EnvSpec& spec) { return reception_.Receive(ReadyRequest(spec)); }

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

// Each client plays on a thread of its own, as it does under gRPC, so TSan covers this too.
TEST(Receptions, ABadTrajectoryCostsOnlyItsSenderWhileOthersFinishTheRound) {
  const RunPlan plan =
      PlanFor(MakeAimGame()->spec(), "algorithm: {name: ippo}\nrollout: {envs: 12, length: 9}");
  using Spoil = void (*)(v1::Trajectory&);
  const std::vector<std::pair<Spoil, std::string>> clients = {
      {[](v1::Trajectory&) {}, ""},
      {[](v1::Trajectory&) {}, ""},
      {[](v1::Trajectory& sent) { sent.mutable_columns(3)->clear_data(); },
       "(observation) has 0 bytes"},
      {[](v1::Trajectory& sent) { sent.set_slots(0, 99); }, "owes no lease"},
      {[](v1::Trajectory& sent) { sent.set_round(7); }, "round 7 is not open"},
      {[](v1::Trajectory& sent) { sent.set_playing_seconds(NAN); }, "a time of nan"}};
  Metrics metrics;
  Rounds rounds(12, {.by_speed = true});
  Venue venue(plan, 42, rounds, metrics);
  const auto round = std::make_shared<Trajectory>(plan.env);
  round->Reshape(9, FirstSlots(12));

  struct Client {
    Client(Venue& venue, Spoil how)
        : spoil(how), reception(venue, [this](const v1::PlayResponse& sent) {
            if (sent.has_lease()) leases.Post(sent.lease());
          }) {}

    void Play(const v1::Lease& lease) {
      Rollout rollout(MakeAimGame(), 1, 9);
      Trajectory played(rollout.spec());
      const auto send = [&](const Trajectory& stretch) {
        v1::PlayRequest request;
        request.mutable_trajectory()->set_incarnation(42);
        EncodeTrajectory(stretch, 9, *request.mutable_trajectory());
        if (stretch.first_step > 0) spoil(*request.mutable_trajectory());
        return reception.Receive(request);
      };
      if (status.ok())
        status = rollout.Play(0, lease.slots(), RandomLineUp(rollout.spec()), played,
                              {.stretch = 2, .take = send});
    }

    Spoil spoil;
    absl::Status status;
    Reception reception;
    Mailbox<v1::Lease> leases{100, [this](const v1::Lease& lease) { Play(lease); }};
  };
  std::deque<Client> playing;
  for (const auto& [spoil, reason] : clients) {
    Reception& reception = playing.emplace_back(venue, spoil).reception;
    Must(reception.Receive(HelloRequest(kProtocolVersion)));

    Must(reception.Receive(ReadyRequest(plan.env)));
  }
  rounds.Open(0, std::make_shared<Publication>(Publication{.learners = {{"hash", ""}}}), round);
  ASSERT_TRUE(rounds.Collect(0, absl::Minutes(2)));

  for (size_t i = 0; i < clients.size(); ++i) {
    playing[i].leases.Drain();
    EXPECT_EQ(playing[i].status.ok(), clients[i].second.empty());
    EXPECT_THAT(ErrorOf(playing[i].status), HasSubstr(clients[i].second));
  }
  Trajectory expected(plan.env);
  ASSERT_OK(Rollout(MakeAimGame(), 1, 9).Play(0, FirstSlots(12), RandomLineUp(plan.env), expected));
  EXPECT_EQ(Bytes(*round), Bytes(expected));
}

}  // namespace
}  // namespace troupe
