// Acts on the changes that the monitor finds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "learner/algorithm.h"
#include "learner/csv_log.h"
#include "learner/progress.h"
#include "learner/saver.h"
#include "troupe/v1/monitor.pb.h"

namespace troupe {

// What the monitor has said since it was last asked.
struct Findings {
  std::vector<v1::Alarm> changes;
  std::optional<std::string> detectors;  // their newest state, if there was an answer
  int64_t quiet_env_steps = 0;           // as in ReportResponse
};

// Not thread-safe, and never used during an update.
class Responder {
 public:
  // All must outlive it. `progress` has just been restored, and `take` gives the run as it is.
  Responder(const RunPlan& plan, const RunDirectory& directory, Algorithm& algorithm,
            Progress& progress, Saver& saver, std::function<Snapshot()> take, bool lost_replay);

  // Says in the last round's report whether the learner's own doing may show in its episodes.
  void Stamp(v1::ReportRequest& report);

  // Writes each change down, keeps the run as it was before, and makes the responses. Returns
  // whether there was any.
  bool Heed(Findings findings);

 private:
  // The disk's checkpoints are far apart and soon pruned, so two snapshots wait in memory: the
  // newest that is known to be from before any change, and one that may come to be.
  void Remember(int64_t quiet_env_steps);
  // Returns its folder within the run, or nothing.
  std::string KeepBefore(const v1::Mark& onset);
  void Record(const v1::Alarm& change, const std::string& kept);
  void Respond();
  // Until the rounds in play are over, and that many `steps` more.
  void Unsettle(int64_t steps);
  // That an empty replay takes to be learnt from again.
  int64_t RefillSteps() const {
    return 2 * int64_t{plan_.config.algorithm().replay().warmup_steps()};
  }
  int64_t StepsOf(const Snapshot& snapshot) const;

  const RunPlan& plan_;
  const RunDirectory directory_;
  Algorithm& algorithm_;
  Progress& progress_;
  Saver& saver_;
  std::function<Snapshot()> take_;
  CsvLog changes_;
  int64_t stamped_rounds_;
  std::optional<Snapshot> safe_;
  std::optional<Snapshot> candidate_;
  absl::Time next_take_ = absl::InfinitePast();
};

}  // namespace troupe
