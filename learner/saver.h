// Writes a run's checkpoints, weights and summary in the background.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/metrics.h"
#include "core/run_directory.h"
#include "learner/checkpoint.h"
#include "learner/mailbox.h"
#include "nn/weights.h"
#include "play/run_plan.h"

namespace troupe {

struct Snapshot {
  Checkpoint checkpoint;
  std::vector<PolicyWeights> policies;
};

// For use from one thread.
class Saver {
 public:
  // `plan` and `metrics` must outlive the saver.
  Saver(const RunPlan& plan, RunDirectory directory, std::string device, Metrics& metrics);

  // Returns at once. If the disk is behind, the snapshot replaces one that is still waiting. A
  // failure is logged and counted, and leaves the earlier files whole.
  void Save(Snapshot snapshot) { mailbox_.Post(std::move(snapshot)); }

  absl::Status SaveAndWait(const Snapshot& snapshot);

 private:
  absl::Status Write(const Snapshot& snapshot);

  const RunPlan& plan_;
  const RunDirectory directory_;
  const std::string device_;
  prometheus::Counter& saved_;
  prometheus::Counter& failed_;
  Mailbox<Snapshot> mailbox_;
};

}  // namespace troupe
