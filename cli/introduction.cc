#include "cli/introduction.h"

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "core/log.h"
#include "core/process.h"
#include "core/rpc.h"
#include "core/spec_json.h"
#include "core/status.h"
#include "core/wire.h"
#include "troupe/v1/learner.grpc.pb.h"

namespace troupe {
namespace {

class Introduction : public v1::LearnerService::Service {
 public:
  explicit Introduction(v1::EnvConfig env) : env_(std::move(env)) {}

  grpc::Status Play(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<v1::PlayResponse, v1::PlayRequest>* stream) override {
    if (const absl::Status allowed = Authorize(*context, Role::kActor); !allowed.ok())
      return ToGrpc(allowed);
    v1::PlayRequest request;
    if (!stream->Read(&request)) return Later();
    if (const absl::Status same = CheckProtocol(request.hello().protocol_version()); !same.ok())
      return ToGrpc(same);
    v1::PlayResponse response;
    response.mutable_welcome()->set_wants_spec(true);
    *response.mutable_welcome()->mutable_config()->mutable_env() = env_;
    if (!stream->Write(response) || !stream->Read(&request)) return Later();
    Conclude(request.has_fault()
                 ? absl::FailedPreconditionError(Printable(request.fault()))
                 : SpecFromJson(Json::parse(request.ready().spec(), nullptr, false)));
    return Later();
  }

  grpc::Status GetStatus(grpc::ServerContext* /*context*/, const v1::GetStatusRequest* /*request*/,
                         v1::GetStatusResponse* /*response*/) override {
    return Later();
  }

  absl::StatusOr<EnvSpec> Wait() {
    std::unique_lock lock(mutex_);
    while (
        !concluded_.wait_for(lock, std::chrono::minutes(1), [this] { return result_.has_value(); }))
      LogWarning("no actor has described ", env_.name(), " yet");
    return result_.value_or(absl::UnknownError(""));
  }

 private:
  static grpc::Status Later() {
    return ToGrpc(
        absl::UnavailableError("the learner is waiting for an actor to describe the environment"));
  }

  // One actor that lacks a package should not stop the run.
  void Conclude(absl::StatusOr<EnvSpec> spec) {
    constexpr int kMostFaults = 3;
    const std::scoped_lock lock(mutex_);
    if (result_) return;
    if (!spec.ok() && ++faults_ < kMostFaults) {
      LogWarning("an actor failed: ", spec.status().message());
      return;
    }
    result_ = std::move(spec);
    concluded_.notify_one();
  }

  const v1::EnvConfig env_;
  std::mutex mutex_;  // guards what follows
  std::condition_variable concluded_;
  int faults_ = 0;
  std::optional<absl::StatusOr<EnvSpec>> result_;
};

}  // namespace

absl::StatusOr<EnvSpec> AskAnActor(const v1::EnvConfig& env, LearnerLinks& links) {
  ExitOnStopSignals();
  TROUPE_ASSIGN_OR_RETURN(const Credentials credentials,
                          LoadCredentials(links.credentials, Role::kLearner));
  Introduction introduction(env);
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<RpcServer> server,
                          RpcServer::Start(links.address, credentials, &introduction));
  links.address = server->address();
  AnnounceAddresses(links.address, "");
  LogInfo("waiting for an actor to describe ", env.name());
  return introduction.Wait();
}

}  // namespace troupe
