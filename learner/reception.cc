#include "learner/reception.h"

#include <cmath>
#include <map>
#include <utility>

#include "absl/strings/escaping.h"
#include "core/league_settings.h"
#include "core/log.h"
#include "core/status.h"
#include "core/trajectory_check.h"
#include "core/wire.h"
#include "learner/league/card.h"

namespace troupe {
namespace {

// A peer's text, made fit for a log line.
std::string Quote(std::string_view text) {
  constexpr size_t kMaxShown = 300;
  return absl::CEscape(text.substr(0, kMaxShown));
}

v1::LivePolicies PoliciesOf(const Publication& weights, size_t learner) {
  v1::LivePolicies policies;
  policies.set_weights_sha256(weights.learners[learner].sha256);
  policies.set_exploration(weights.exploration);
  return policies;
}

// Only those of the lease's slots, so that the actor fetches no more than it needs.
void AddLineUps(const Card& card, int sides, v1::Lease& lease) {
  std::map<int, const Bout*> bouts;
  for (const int slot : lease.slots())
    bouts.emplace(card.BoutOf(slot)->end_slot, card.BoutOf(slot).get());
  for (const auto& [end_slot, bout] : bouts) {
    v1::LineUp& line_up = *lease.add_line_ups();
    line_up.set_end_slot(end_slot);
    for (const int64_t player : bout->match.players()) {
      v1::Seat& seat = *line_up.add_seats();
      if (Live::Is(player)) {
        seat.set_learner(Live::Of(player, sides).learner);
      } else if (const v1::Member& member = card.members.at(player); member.has_script()) {
        seat.set_script(member.script());
      } else {
        seat.set_weights_sha256(member.weights_sha256());
      }
    }
  }
}

}  // namespace

Venue::Venue(const RunPlan& run_plan, uint64_t learner_incarnation, Rounds& open_rounds,
             Metrics& metrics)
    : plan(run_plan),
      incarnation(learner_incarnation),
      rounds(open_rounds),
      evaluations(run_plan),
      roster(metrics),
      refusals(metrics.Counter("learner_refusals_total", "Actors refused for what they sent.")),
      non_finite(
          metrics.Counter("learner_non_finite_total",
                          "Trajectories and updates dropped for a number that is not finite.")) {}

Reception::Reception(Venue& venue, std::function<void(v1::PlayResponse)> send)
    : venue_(venue), send_(std::move(send)), stretch_(venue.plan.env) {}

absl::Status Reception::Receive(const v1::PlayRequest& request) {
  if (request.has_fault()) {
    if (venue_.logs_faults) LogWarning(name(), " failed: ", Printable(request.fault()));
    if (IsAboutNonFiniteNumber(absl::DataLossError(request.fault()))) venue_.non_finite.Increment();
    Leave();
    return absl::FailedPreconditionError("its environment has failed");
  }
  absl::Status status;
  if (request.has_evaluation() && expected_ == v1::PlayRequest::kTrajectory) {
    status = Annotate(Accept(request.evaluation()), "bad evaluation");
  } else if (request.message_case() != expected_) {
    status = InvalidArgument("an actor sends Hello, then Ready, then only what it has played");
  } else if (request.has_hello()) {
    status = Greet(request.hello());
  } else if (request.has_ready()) {
    status = Admit(request.ready());
  } else {
    status = Annotate(Accept(request.trajectory()), "bad trajectory");
  }
  if (!status.ok()) {
    LogWarning("refused ", name(), ": ", status.message());
    venue_.refusals.Increment();
    if (IsAboutNonFiniteNumber(status)) venue_.non_finite.Increment();
    Leave();
  }
  return status;
}

bool Reception::Leave() {
  if (id_ == 0) return false;
  const bool owed_round = venue_.rounds.Leave(id_);
  const bool owed_evaluation = venue_.evaluations.Leave(std::exchange(id_, 0));
  venue_.roster.Exit(number_, /*owed_work=*/owed_round || owed_evaluation);
  return true;
}

absl::Status Reception::Greet(const v1::Hello& hello) {
  name_ = Quote(hello.name());
  returning_ = hello.returning();
  TROUPE_RETURN_IF_ERROR(CheckProtocol(hello.protocol_version()));
  v1::PlayResponse response;
  response.mutable_welcome()->set_incarnation(venue_.incarnation);
  *response.mutable_welcome()->mutable_config() = venue_.plan.config;
  send_(std::move(response));
  expected_ = v1::PlayRequest::kReady;
  return absl::OkStatus();
}

absl::Status Reception::Admit(const v1::Ready& ready) {
  const std::map<std::string, std::string> facts = venue_.plan.env.Fingerprint();
  for (const auto& [fact, own] : facts) {
    const auto theirs = ready.fingerprint().find(fact);
    const bool given = theirs != ready.fingerprint().end();
    if (given && theirs->second == own) continue;
    return absl::FailedPreconditionError(
        absl::StrCat("the environments differ in ", fact, ": the actor has ",
                     given ? Quote(theirs->second) : "none", " and the learner ", Quote(own)));
  }
  if (ready.fingerprint().size() != facts.size()) {
    return absl::FailedPreconditionError("the actor's environment has more groups of agents");
  }
  number_ = venue_.roster.Enter(name_, /*fresh=*/!returning_);
  id_ = venue_.rounds.Join([this](const Lease& lease) { SendLease(lease); });
  venue_.evaluations.Join(id_, [this](const EvaluationLease& lease) { SendLease(lease); });

  expected_ = v1::PlayRequest::kTrajectory;
  return absl::OkStatus();
}

absl::Status Reception::CheckIncarnation(uint64_t incarnation) const {
  if (id_ != 0 && incarnation == venue_.incarnation) return absl::OkStatus();
  return InvalidArgument("it is for another incarnation of the learner");
}

absl::Status Reception::Accept(const v1::EvaluationResult& message) {
  TROUPE_RETURN_IF_ERROR(CheckIncarnation(message.incarnation()));
  return venue_.evaluations.Deliver(id_, message);
}

absl::Status Reception::Accept(const v1::Trajectory& message) {
  TROUPE_RETURN_IF_ERROR(CheckIncarnation(message.incarnation()));
  TROUPE_RETURN_IF_ERROR(
      DecodeTrajectory(message, venue_.plan.env, venue_.plan.config.rollout().length(), stretch_));
  const Effort effort = {static_cast<double>(stretch_.decisions.rows()), message.playing_seconds(),
                         message.sending_seconds(), message.waiting_seconds()};
  for (const double seconds : {effort.playing, effort.sending, effort.waiting}) {
    if (!std::isfinite(seconds) || seconds < 0 || seconds > 1e9)
      return InvalidArgument("it reports a time of ", seconds, " seconds");
  }
  TROUPE_RETURN_IF_ERROR(venue_.rounds.Deliver(id_, message.round(), stretch_));
  venue_.rounds.Observe(id_, effort);
  venue_.roster.Record(number_, effort, message.ByteSizeLong());
  return absl::OkStatus();
}

void Reception::SendLease(const Lease& lease) const {
  if (!lease.make_up) venue_.roster.SetSlots(number_, static_cast<int>(lease.slots.size()));
  if (lease.slots.empty()) return;
  v1::PlayResponse response;
  v1::Lease& message = *response.mutable_lease();
  message.set_incarnation(venue_.incarnation);
  message.set_round(lease.round);
  message.mutable_slots()->Assign(lease.slots.begin(), lease.slots.end());
  message.set_make_up(lease.make_up);
  message.set_weights_version(lease.weights->version);
  for (size_t learner = 0; learner < lease.weights->learners.size(); ++learner)
    *message.add_learners() = PoliciesOf(*lease.weights, learner);
  if (lease.weights->card != nullptr)
    AddLineUps(*lease.weights->card, static_cast<int>(venue_.plan.teams.sides.size()), message);
  send_(std::move(response));
}

void Reception::SendLease(const EvaluationLease& lease) const {
  v1::PlayResponse response;
  v1::EvaluationLease& message = *response.mutable_evaluation();
  message.set_incarnation(venue_.incarnation);
  message.set_weights_version(lease.weights->version);
  message.set_first_slot(lease.first_slot);
  message.set_slots(lease.slots);
  message.set_draw(lease.draw);
  *message.mutable_policies() = PoliciesOf(*lease.weights, 0);
  send_(std::move(response));
}

}  // namespace troupe
