// The learner's gRPC service: a thin shell around Reception, Rounds and Scoreboard.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/files.h"
#include "learner/reception.h"
#include "learner/scoreboard.h"
#include "troupe/v1/learner.grpc.pb.h"

namespace troupe {

// Takes no thread for each actor. Only Pull, which reads the disk, has one.
class LearnerService
    : public v1::LearnerService::WithCallbackMethod_Play<
          v1::LearnerService::WithCallbackMethod_GetWeights<
              v1::LearnerService::WithCallbackMethod_GetStatus<v1::LearnerService::Service>>> {
 public:
  // Gives its argument the run's files, as Saver::ReadRun does.
  using RunReader =
      std::function<absl::Status(absl::FunctionRef<bool(const Path&, std::string_view)>)>;

  // Both must outlive the service.
  LearnerService(Venue& venue, const Scoreboard& scoreboard, RunReader read_run);

  // Ends every actor's session, present and future. OK tells them that training has finished.
  void Dismiss(const absl::Status& reason);

  grpc::ServerBidiReactor<v1::PlayRequest, v1::PlayResponse>* Play(
      grpc::CallbackServerContext* context) override;
  grpc::ServerUnaryReactor* GetWeights(grpc::CallbackServerContext* context,
                                       const v1::GetWeightsRequest* request,
                                       v1::GetWeightsResponse* response) override;
  grpc::ServerUnaryReactor* GetStatus(grpc::CallbackServerContext* context,
                                      const v1::GetStatusRequest* request,
                                      v1::GetStatusResponse* response) override;
  grpc::Status Pull(grpc::ServerContext* context, const v1::PullRequest* request,
                    grpc::ServerWriter<v1::PullResponse>* writer) override;

 private:
  class Stream;

  Venue& venue_;
  const Scoreboard& scoreboard_;
  const RunReader read_run_;

  std::mutex mutex_;
  std::set<Stream*> streams_;              // guarded by mutex_
  std::optional<absl::Status> dismissal_;  // guarded by mutex_
};

}  // namespace troupe
