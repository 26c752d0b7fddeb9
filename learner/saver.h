// Writes a run's checkpoints, weights and summary in the background.
#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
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

// Only one thread may save.
class Saver {
 public:
  // `plan` and `metrics` must outlive the saver.
  Saver(const RunPlan& plan, RunDirectory directory, std::string device, Metrics& metrics);

  // Returns at once. If the disk is behind, the snapshot replaces one that is still waiting. A
  // failure is logged and counted, and leaves the earlier files whole.
  void Save(Snapshot snapshot) { mailbox_.Post(std::move(snapshot)); }

  absl::Status SaveAndWait(const Snapshot& snapshot);

  // Gives `take` the run's files as of the newest checkpoint, part by part, for as long as it
  // returns true. Paths are within the run directory. From any thread.
  absl::Status ReadRun(absl::FunctionRef<bool(const Path&, std::string_view)> take) const;

 private:
  absl::Status Write(const Snapshot& snapshot);
  absl::Status WriteFiles(const Snapshot& snapshot) const;

  const RunPlan& plan_;
  const RunDirectory directory_;
  const std::string device_;
  prometheus::Counter& saved_;
  prometheus::Counter& failed_;
  mutable std::mutex files_;  // held while they are not of one moment
  Mailbox<Snapshot> mailbox_;
};

}  // namespace troupe
