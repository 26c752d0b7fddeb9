// The learner's gRPC service: a thin shell around Reception, Rounds, Scoreboard and Saver.
#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "absl/status/status.h"
#include "learner/reception.h"
#include "learner/saver.h"
#include "learner/scoreboard.h"
#include "troupe/v1/learner.grpc.pb.h"

namespace troupe {

// Takes no thread for each actor. Only Pull, which reads the disk, has one.
class LearnerService
    : public v1::LearnerService::WithCallbackMethod_Play<
          v1::LearnerService::WithCallbackMethod_GetWeights<
              v1::LearnerService::WithCallbackMethod_GetStatus<v1::LearnerService::Service>>> {
 public:
  // All must outlive the service.
  LearnerService(Venue& venue, const Scoreboard& scoreboard, const Saver& saver);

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
  const Saver& saver_;

  std::mutex mutex_;
  std::set<Stream*> streams_;              // guarded by mutex_
  std::optional<absl::Status> dismissal_;  // guarded by mutex_
};

}  // namespace troupe
