#include "learner/service.h"

#include <deque>
#include <string>
#include <utility>

#include "core/log.h"
#include "core/process.h"
#include "core/rpc.h"
#include "core/status.h"

namespace troupe {
namespace {

grpc::ServerUnaryReactor* Answer(grpc::CallbackServerContext& context, const absl::Status& status) {
  grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
  reactor->Finish(ToGrpc(status));
  return reactor;
}

}  // namespace

// One actor's stream. It deletes itself when gRPC is done with it.
class LearnerService::Stream : public grpc::ServerBidiReactor<v1::PlayRequest, v1::PlayResponse> {
 public:
  explicit Stream(LearnerService& service)
      : service_(service), reception_(service.venue_, [this](v1::PlayResponse response) {
          Send(std::move(response));
        }) {}

  void Listen() {
    const std::scoped_lock lock(mutex_);
    if (!ending_) StartRead(&request_);
  }

  // Finishes once any write in flight is done. Returns false if the stream was already ending.
  bool End(const absl::Status& status) {
    const std::scoped_lock lock(mutex_);
    if (ending_) return false;
    ending_ = ToGrpc(status);
    if (outbox_.empty()) Finish(*ending_);
    return true;
  }

  void OnReadDone(bool ok) override {
    if (!ok) {
      const bool had_joined = reception_.Leave();
      if (End(absl::UnavailableError("the link closed")) && had_joined && !StopRequested()) {
        LogInfo(reception_.name(), " left");
      }
    } else if (const absl::Status status = reception_.Receive(request_); status.ok()) {
      Listen();
    } else {
      End(status);
    }
  }

  void OnWriteDone(bool /*ok*/) override {
    const std::scoped_lock lock(mutex_);
    outbox_.pop_front();
    if (ending_) {
      Finish(*ending_);
    } else if (!outbox_.empty()) {
      StartWrite(&outbox_.front());
    }
  }

  void OnDone() override {
    reception_.Leave();
    {
      const std::scoped_lock lock(service_.mutex_);
      service_.streams_.erase(this);
    }
    delete this;
  }

 private:
  // The outbox is bounded, because a slot of an open round or evaluation is leased to an actor only
  // once.
  void Send(v1::PlayResponse response) {
    const std::scoped_lock lock(mutex_);
    if (ending_) return;
    outbox_.push_back(std::move(response));
    if (outbox_.size() == 1) StartWrite(&outbox_.front());
  }

  LearnerService& service_;
  v1::PlayRequest request_;

  std::mutex mutex_;
  std::deque<v1::PlayResponse> outbox_;  // the first is being written; guarded by mutex_
  std::optional<grpc::Status> ending_;   // guarded by mutex_

  Reception reception_;  // only reads and OnDone touch it, one at a time
};

LearnerService::LearnerService(Venue& venue, const Scoreboard& scoreboard, RunReader read_run)
    : venue_(venue), scoreboard_(scoreboard), read_run_(std::move(read_run)) {}

void LearnerService::Dismiss(const absl::Status& reason) {
  const std::scoped_lock lock(mutex_);
  dismissal_ = reason;
  for (Stream* stream : streams_) stream->End(reason);
}

grpc::ServerBidiReactor<v1::PlayRequest, v1::PlayResponse>* LearnerService::Play(
    grpc::CallbackServerContext* context) {
  auto* stream = new Stream(*this);
  const std::scoped_lock lock(mutex_);
  streams_.insert(stream);
  if (const absl::Status allowed = Authorize(*context, Role::kActor); !allowed.ok())
    stream->End(allowed);
  if (dismissal_) stream->End(*dismissal_);
  stream->Listen();
  return stream;
}

grpc::ServerUnaryReactor* LearnerService::GetWeights(grpc::CallbackServerContext* context,
                                                     const v1::GetWeightsRequest* request,
                                                     v1::GetWeightsResponse* response) {
  return Answer(*context, [&]() -> absl::Status {
    TROUPE_RETURN_IF_ERROR(Authorize(*context, Role::kActor));
    std::optional<std::string> weights = venue_.rounds.FindWeights(request->sha256());
    if (!weights) weights = venue_.evaluations.FindWeights(request->sha256());
    if (!weights) return absl::NotFoundError("no open round or evaluation uses those weights");
    response->set_weights(*std::move(weights));
    return absl::OkStatus();
  }());
}

grpc::ServerUnaryReactor* LearnerService::GetStatus(grpc::CallbackServerContext* context,
                                                    const v1::GetStatusRequest* /*request*/,
                                                    v1::GetStatusResponse* response) {
  if (!Authorize(*context, Role::kLearner).ok()) {
    if (const absl::Status allowed = Authorize(*context, Role::kOperator); !allowed.ok())
      return Answer(*context, allowed);
  }
  *response = scoreboard_.Status();
  response->set_incarnation(venue_.incarnation);
  venue_.roster.Describe(*response);
  return Answer(*context, absl::OkStatus());
}

grpc::Status LearnerService::Pull(grpc::ServerContext* context, const v1::PullRequest* /*request*/,
                                  grpc::ServerWriter<v1::PullResponse>* writer) {
  if (const absl::Status allowed = Authorize(*context, Role::kOperator); !allowed.ok())
    return ToGrpc(allowed);
  return ToGrpc(read_run_([&](const Path& path, std::string_view data) {
    v1::PullResponse part;
    part.set_path(path.string());
    part.set_data(data);
    return writer->Write(part);
  }));
}

}  // namespace troupe
