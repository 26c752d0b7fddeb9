// The training loop: collect a round, learn from it, publish the weights.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "learner/algorithm.h"
#include "learner/league/campaign.h"
#include "learner/progress.h"
#include "learner/rounds.h"
#include "learner/transitions.h"
#include "learner/witness.h"
#include "play/run_plan.h"

namespace troupe {

struct RoundResult {
  v1::ReportRequest signals;  // as in Testimony
  absl::Span<const Measurement> measurements;
  absl::Duration waiting;  // for the actors, since the previous update
  absl::Duration
      preparing;  // the round, from its arrival to its upload, beside the previous update
  absl::Duration updating;
};

// Round k is played with the weights from before update k - policy_lag, or with those that the
// trainer started from if they are newer.
class Trainer {
 public:
  // All must outlive the trainer. `campaign` is open, or null without a league.
  Trainer(const RunPlan& plan, Algorithm& algorithm, Rounds& rounds, Progress& progress,
          Campaign* campaign = nullptr);

  // Trains until the run is finished, or until `stop`, which is asked from another thread, says so.
  // `after_update` is called once `progress` counts the round.
  absl::Status Run(const std::function<bool()>& stop,
                   const std::function<void(RoundResult)>& after_update);

 private:
  struct Intake {
    const Batch* batch;  // null when training is to stop
    Algorithm::Update update;
    absl::Duration preparing;
    Testimony testimony;
    Verdicts verdicts;
  };

  // Lets the rounds from `first` to `last` be played with the present weights.
  void Publish(int64_t first, int64_t last);
  // What is left of the exploration that the last response added.
  double Stir() const;
  absl::StatusOr<Intake> TakeIn(int64_t round, const std::function<bool()>& stop);

  const RunPlan& plan_;
  Algorithm& algorithm_;
  Rounds& rounds_;
  Progress& progress_;
  Campaign* campaign_;
  // Used in turn. When a round is opened, the `policy_lag` before it may be open too, and the one
  // before those is needed to close the next.
  std::vector<std::shared_ptr<Batch>> batches_;
  std::vector<std::shared_ptr<const Card>> cards_;  // of each of those
  Transitions transitions_;
  Witness witness_;
  std::atomic<bool> updating_ = false;
};

}  // namespace troupe
