// The learner's gRPC service: a thin shell around Reception, Rounds and the scoreboard.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>

#include "absl/status/status.h"
#include "learner/reception.h"
#include "troupe/v1/learner.grpc.pb.h"

namespace troupe {

// Takes no thread for each actor.
class LearnerService : public v1::LearnerService::CallbackService {
 public:
  // `venue` must outlive the service. `status` is called from any thread.
  LearnerService(Venue& venue, std::function<v1::GetStatusResponse()> status);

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

 private:
  class Stream;

  Venue& venue_;
  std::function<v1::GetStatusResponse()> status_;

  std::mutex mutex_;
  std::set<Stream*> streams_;              // guarded by mutex_
  std::optional<absl::Status> dismissal_;  // guarded by mutex_
};

}  // namespace troupe
