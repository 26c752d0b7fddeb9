// Writes a run's checkpoints, weights, summary and GIFs in the background.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/json.h"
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
  Json evaluation;  // the latest, as in summary.json; null if there has been none
};

// Only one thread may save.
class Saver {
 public:
  // `plan` and `metrics` must outlive the saver.
  Saver(const RunPlan& plan, RunDirectory directory, std::string device, Metrics& metrics);

  // Returns at once. If the disk is behind, the snapshot replaces one that is still waiting. A
  // failure is logged and counted, and leaves the earlier files whole.
  void Save(Snapshot snapshot) { mailbox_.Post(std::move(snapshot)); }

  // The same, into the run's best/ folder. After a failure it is tried again with each checkpoint.
  void SaveBest(Snapshot snapshot) { best_mailbox_.Post(std::move(snapshot)); }
  // The same, into a folder of its own, which it returns. Only the newest monitor.keep of those
  // stay.
  RunDirectory SaveBeforeChange(Snapshot snapshot);
  void SaveGif(int64_t env_steps, std::string gif) {
    gif_mailbox_.Post({env_steps, std::move(gif)});
  }

  // Waits for all those too.
  absl::Status SaveAndWait(const Snapshot& snapshot);

  // Gives `take` the run's files as of the newest checkpoint, part by part, for as long as it
  // returns true. Paths are within the run directory. From any thread.
  absl::Status ReadRun(absl::FunctionRef<bool(const Path&, std::string_view)> take) const;

 private:
  absl::Status Write(const Snapshot& snapshot);
  RunDirectory BeforeChange(const Snapshot& snapshot) const;
  void SetAside(const RunDirectory& directory, Snapshot snapshot);
  // These two need files_.
  absl::Status WriteUnwritten();
  absl::Status WriteAside(const RunDirectory& directory, const Snapshot& snapshot) const;
  absl::Status WriteGif(int64_t env_steps, const std::string& gif) const;
  // Leaves the newest `keep` checkpoints.
  absl::Status WriteFiles(const Snapshot& snapshot, const RunDirectory& directory, int keep) const;

  const RunPlan& plan_;
  const RunDirectory directory_;
  const std::string device_;
  prometheus::Counter& saved_;
  prometheus::Counter& failed_;
  mutable std::mutex files_;            // held while they are not of one moment
  std::map<Path, Snapshot> unwritten_;  // those set aside, by folder; guarded by files_
  Mailbox<Snapshot> mailbox_;
  Mailbox<Snapshot> best_mailbox_;
  Mailbox<Snapshot> change_mailbox_;
  Mailbox<std::pair<int64_t, std::string>> gif_mailbox_;
};

}  // namespace troupe
