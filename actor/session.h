// One connection to one incarnation of the learner.
#pragma once

#include <grpcpp/grpcpp.h>

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "actor/cloakroom.h"
#include "core/metrics.h"
#include "play/evaluate.h"
#include "play/policy.h"
#include "play/rollout.h"
#include "troupe/v1/learner.grpc.pb.h"

namespace troupe {

struct ActorMetrics {
  explicit ActorMetrics(Metrics& metrics);

  prometheus::Counter& sessions;
  prometheus::Counter& env_steps;
  prometheus::Counter& busy_seconds;
  prometheus::Counter& sent_bytes;
  prometheus::Gauge& slots;
};

// Owns all the weights, episodes and unsent trajectories, so none of them can outlive the learner
// that they were for.
class Session {
 public:
  Session(std::shared_ptr<grpc::Channel> channel, ActorMetrics& metrics);

  // OK when training has finished. kUnavailable when the link broke, and a new session should
  // follow.
  absl::Status Run();

  // Whether the learner ever answered.
  bool welcomed() const { return welcome_.has_config(); }

 private:
  // What plays in the environment of one stage: see play/stages.h.
  template <typename Player>
  struct Staged {
    std::unique_ptr<Player> player;
    int stage = -1;
  };

  // These return kCancelled when the stream has ended, which then has the real status.
  absl::Status Converse();
  absl::Status Handshake();
  absl::Status Play(const v1::Lease& lease);
  absl::Status Evaluate(const v1::EvaluationLease& lease);
  absl::Status Send(const Trajectory& stretch, int64_t round);
  absl::Status Write(const v1::PlayRequest& request);

  bool LinkIsBroken() const;
  // Empty, with a warning, if the environment fails to draw.
  std::string Draw(const LineUp& line_up, int stage) const;

  // Seconds since it was last called.
  double Lap();

  // Keeps the rollout, and its episodes, if it is of that stage.
  absl::Status SetStage(Staged<Rollout>& rollout, int stage) const;
  absl::StatusOr<std::string> Fetch(const std::string& sha256);

  std::shared_ptr<grpc::Channel> channel_;
  ActorMetrics& metrics_;
  v1::LearnerService::Stub stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PlayRequest, v1::PlayResponse>> stream_;

  v1::Welcome welcome_;
  EnvSpec spec_;  // of stage 0
  Staged<Rollout> rollout_;
  Staged<Rollout> make_up_;      // only while there are make-up leases
  Staged<Evaluator> evaluator_;  // from the first evaluation on
  std::unique_ptr<Cloakroom> cloakroom_;

  std::chrono::steady_clock::time_point lap_start_;
  // Not yet reported.
  double sending_seconds_ = 0;
  double waiting_seconds_ = 0;

  // Buffers that each round reuses.
  std::unique_ptr<Trajectory> played_;

  v1::PlayRequest request_;
};

}  // namespace troupe
