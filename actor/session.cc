#include "actor/session.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "core/log.h"
#include "core/rpc.h"
#include "core/spec_json.h"
#include "core/status.h"
#include "core/wire.h"
#include "envs/registry.h"
#include "play/algorithms.h"
#include "play/film.h"
#include "play/stages.h"

namespace troupe {
namespace {

// Messages of about this size stay in cache through copying and encryption, and keep the buffers at
// both ends small.
constexpr int64_t kMessageBytes = 512 << 10;

absl::Status StreamEnded() { return absl::CancelledError("the stream has ended"); }

absl::Status UnlessAbandoned(const absl::Status& played) {
  return absl::IsCancelled(played) ? absl::UnavailableError("the link broke during play") : played;
}

std::string OwnName() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return absl::StrCat(host.data(), "/", getpid());
}

}  // namespace

ActorMetrics::ActorMetrics(Metrics& metrics)
    : sessions(
          metrics.Counter("actor_sessions_total", "Times that a learner welcomed this actor.")),
      env_steps(metrics.Counter("actor_env_steps_total", "Env steps played.")),
      busy_seconds(metrics.Counter("actor_busy_seconds_total", "Time spent playing and sending.")),
      sent_bytes(metrics.Counter("actor_sent_bytes_total", "Bytes of trajectories sent.")),
      slots(metrics.Gauge("actor_slots", "Environment slots that this actor holds.")) {}

Session::Session(std::shared_ptr<grpc::Channel> channel, ActorMetrics& metrics)
    : channel_(std::move(channel)), metrics_(metrics), stub_(channel_) {}

absl::Status Session::Run() {
  stream_ = stub_.Play(&context_);
  absl::Status local = Converse();
  metrics_.slots.Set(0);
  if (ExitCode(local) == kExitUserMistake) {
    v1::PlayRequest report;
    report.set_fault(local.message());
    stream_->WriteLast(report, {});  // at which the learner ends the stream
  } else if (!absl::IsCancelled(local)) {
    context_.TryCancel();
  }
  for (v1::PlayResponse unread; stream_->Read(&unread);) {
  }
  absl::Status remote = FromGrpc(stream_->Finish());
  if (!absl::IsCancelled(local) && !remote.ok()) return local;
  switch (remote.code()) {
    case absl::StatusCode::kOk:
      return remote;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kPermissionDenied:
    case absl::StatusCode::kDataLoss:
    case absl::StatusCode::kUnimplemented:
      return Annotate(remote, "refused by the learner");
    default:
      return absl::UnavailableError(remote.message());
  }
}

absl::Status Session::Converse() {
  TROUPE_RETURN_IF_ERROR(Handshake());
  Lap();
  for (v1::PlayResponse response; stream_->Read(&response);) {
    waiting_seconds_ += Lap();
    TROUPE_RETURN_IF_ERROR(response.has_evaluation() ? Evaluate(response.evaluation())
                                                     : Play(response.lease()));
  }
  return StreamEnded();
}

absl::Status Session::Handshake() {
  v1::PlayRequest request;
  request.mutable_hello()->set_protocol_version(kProtocolVersion);
  request.mutable_hello()->set_name(OwnName());
  request.mutable_hello()->set_returning(metrics_.sessions.Value() > 0);
  TROUPE_RETURN_IF_ERROR(Write(request));
  v1::PlayResponse response;
  if (!stream_->Read(&response)) return StreamEnded();
  welcome_ = response.welcome();
  metrics_.sessions.Increment();

  TROUPE_RETURN_IF_ERROR(SetStage(rollout_, 0));
  spec_ = rollout_.player->spec();
  played_ = std::make_unique<Trajectory>(spec_);
  cloakroom_ = std::make_unique<Cloakroom>(spec_, welcome_.config().env(),
                                           std::bind_front(&Session::Fetch, this));
  const std::map<std::string, std::string> facts = spec_.Fingerprint();
  request.mutable_ready()->mutable_fingerprint()->insert(facts.begin(), facts.end());
  if (welcome_.wants_spec()) {
    TROUPE_RETURN_IF_ERROR(CheckStages(welcome_.config().env(), spec_));
    request.mutable_ready()->set_spec(ToText(ToJson(spec_)));
  }
  return Write(request);
}

absl::Status Session::SetStage(Staged<Rollout>& rollout, int stage) const {
  if (rollout.stage == stage) return absl::OkStatus();
  rollout = {};  // first, as two of a simulator may not fit
  const v1::Config& config = welcome_.config();
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env, MakeStage(config.env(), stage, spec_));
  rollout = {std::make_unique<Rollout>(std::move(env), config.seed(), config.rollout().length(),
                                       RecordingOf(config)),
             stage};
  return absl::OkStatus();
}

absl::Status Session::Play(const v1::Lease& lease) {
  if (lease.incarnation() != welcome_.incarnation() || lease.slots().empty() ||
      lease.learners().empty() || lease.slots_size() > welcome_.config().rollout().envs()) {
    return absl::InternalError("the learner sent a malformed lease");
  }
  TROUPE_ASSIGN_OR_RETURN(const Programme programme, cloakroom_->Resolve(lease));
  sending_seconds_ += Lap();
  if (!lease.make_up()) {
    make_up_ = {};
    metrics_.slots.Set(lease.slots_size());
  }
  Staged<Rollout>& rollout = lease.make_up() ? make_up_ : rollout_;
  TROUPE_RETURN_IF_ERROR(SetStage(rollout, StageOfRound(welcome_.config(), lease.round())));
  const auto steps = static_cast<int>(
      std::max<int64_t>(1, kMessageBytes / (played_->LaneStepBytes() * lease.slots_size())));
  absl::Status sent;
  const absl::Status status = rollout.player->Play(
      lease.round(), lease.slots(), programme, *played_,
      {.stretch = steps,
       .take = [&](const Trajectory& stretch) { return sent = Send(stretch, lease.round()); },
       .abandon = [this] { return LinkIsBroken(); }});
  TROUPE_RETURN_IF_ERROR(sent);
  return UnlessAbandoned(status);
}

absl::Status Session::Evaluate(const v1::EvaluationLease& lease) {
  const Evaluation evaluation = Evaluation::Periodic(welcome_.config());
  if (lease.incarnation() != welcome_.incarnation() || lease.first_slot() < 0 ||
      lease.slots() < 1 || lease.slots() > evaluation.slots() - lease.first_slot()) {
    return absl::InternalError("the learner sent a malformed lease");
  }
  TROUPE_ASSIGN_OR_RETURN(const LineUp line_up, cloakroom_->Resolve(lease.policies()));
  const int stage = StageOfWeights(welcome_.config(), lease.weights_version());
  if (evaluator_.stage != stage) {
    evaluator_ = {};
    TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env,
                            MakeStage(welcome_.config().env(), stage, spec_));
    evaluator_ = {std::make_unique<Evaluator>(std::move(env), evaluation), stage};
  }
  const absl::StatusOr<Episodes> episodes = evaluator_.player->Play(
      line_up, lease.first_slot(), lease.slots(), [this] { return LinkIsBroken(); });
  if (!episodes.ok()) return UnlessAbandoned(episodes.status());

  v1::PlayRequest request;
  v1::EvaluationResult& result = *request.mutable_evaluation();
  result.set_incarnation(lease.incarnation());
  result.set_weights_version(lease.weights_version());
  result.set_first_slot(lease.first_slot());
  EncodeEpisodes(*episodes, *result.mutable_columns());
  if (lease.draw()) result.set_gif(Draw(line_up, stage));
  Lap();  // none of this says how fast the actor trains
  return Write(request);
}

std::string Session::Draw(const LineUp& line_up, int stage) const {
  const Evaluation evaluation = Evaluation::Periodic(welcome_.config());
  MadeEnvironment env = MakeEnvironment(ForFilming(AtStage(welcome_.config().env(), stage)));
  absl::StatusOr<Film> film =
      env.ok()
          ? Shoot(*std::move(env), line_up, {.seed = evaluation.seed, .choice = evaluation.choice},
                  [this] { return LinkIsBroken(); })
          : env.status();
  if (film.ok()) return std::move(film->gif);
  LogWarning("this evaluation has no GIF: ", film.status().message());
  return "";
}

bool Session::LinkIsBroken() const { return channel_->GetState(false) != GRPC_CHANNEL_READY; }

absl::Status Session::Send(const Trajectory& stretch, int64_t round) {
  v1::Trajectory& message = *request_.mutable_trajectory();
  message.set_incarnation(welcome_.incarnation());
  message.set_round(round);
  message.set_playing_seconds(Lap());
  message.set_sending_seconds(sending_seconds_);
  message.set_waiting_seconds(std::exchange(waiting_seconds_, 0));
  EncodeTrajectory(stretch, welcome_.config().rollout().length(), message);
  TROUPE_RETURN_IF_ERROR(Write(request_));
  sending_seconds_ = Lap();
  metrics_.busy_seconds.Increment(message.playing_seconds() + message.sending_seconds());
  metrics_.env_steps.Increment(static_cast<double>(stretch.decisions.rows()));
  metrics_.sent_bytes.Increment(static_cast<double>(message.ByteSizeLong()));
  return absl::OkStatus();
}

double Session::Lap() {
  const auto now = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(now - std::exchange(lap_start_, now)).count();
}

absl::Status Session::Write(const v1::PlayRequest& request) {
  return stream_->Write(request) ? absl::OkStatus() : StreamEnded();
}

absl::StatusOr<std::string> Session::Fetch(const std::string& sha256) {
  grpc::ClientContext context;
  SetTimeout(context, absl::Minutes(5));
  v1::GetWeightsRequest request;
  request.set_sha256(sha256);
  v1::GetWeightsResponse response;
  // Whatever went wrong, the cure is a new session: a restarted learner does not know the hash.
  if (const grpc::Status status = stub_.GetWeights(&context, request, &response); !status.ok()) {
    return absl::UnavailableError("cannot fetch weights: " + status.error_message());
  }
  return std::move(*response.mutable_weights());
}

}  // namespace troupe
