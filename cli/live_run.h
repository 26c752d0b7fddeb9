// How `status` and `pull` reach a running learner.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "troupe/v1/learner.grpc.pb.h"

namespace troupe {

class LiveRun {
 public:
  static absl::StatusOr<LiveRun> Find(const LearnerPlace& place);

  v1::LearnerService::Stub& learner() const { return *stub_; }
  absl::StatusOr<v1::GetStatusResponse> Status() const;
  // Says which learner a call's error came from.
  absl::Status Explain(const grpc::Status& status) const;

 private:
  std::string address_;
  std::unique_ptr<v1::LearnerService::Stub> stub_;
};

}  // namespace troupe
