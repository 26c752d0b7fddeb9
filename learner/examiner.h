// Has the policies evaluated as they learn, and keeps the best.
#pragma once

#include <cmath>
#include <deque>
#include <functional>
#include <optional>

#include "learner/algorithm.h"
#include "learner/evaluations.h"
#include "learner/saver.h"
#include "learner/scoreboard.h"

namespace troupe {

// Training goes on while an evaluation is played. Not thread-safe, and never used during an update.
class Examiner {
 public:
  // All must outlive the examiner. `progress` has just been restored.
  Examiner(const RunPlan& plan, const RunDirectory& directory, const Algorithm& algorithm,
           const Progress& progress, Evaluations& evaluations, Scoreboard& scoreboard,
           Saver& saver);

  // Drops what evaluations.csv has from beyond the restored checkpoint. Call it first.
  absl::Status Rewind();

  // Records the evaluations that have come in, and opens one if it is due. Waits only if the actors
  // are several behind, and then until `stop` says so.
  void AfterUpdate(const std::function<bool()>& stop);

  // Waits for them all, or for `stop`. Returns whether all came.
  bool Finish(const std::function<bool()>& stop) { return Gather(/*may_remain=*/0, stop); }

  // The run as it is now.
  Snapshot Take() const;

 private:
  bool IsDue() const;
  bool Gather(size_t may_remain, const std::function<bool()>& stop);
  void Record(Snapshot snapshot, Evaluations::Result result);
  // Higher is better. NaN if the evaluation does not say.
  double Merit(const Json& evaluation) const;

  const RunPlan& plan_;
  const v1::EvaluationConfig& config_;
  const RunDirectory directory_;
  const Algorithm& algorithm_;
  const Progress& progress_;
  Evaluations& evaluations_;
  Scoreboard& scoreboard_;
  Saver& saver_;

  std::deque<Snapshot> awaited_;  // oldest first
  size_t opened_ = 0;             // of those; the first waits for the actors to gather
  Json latest_;
  double best_merit_ = NAN;
  int best_stage_ = 0;  // of the environment; scores from different ones are not compared
  bool warned_of_cuts_ = false;
};

}  // namespace troupe
