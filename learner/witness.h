// Turns rounds into the signals that the monitor watches, each with a value for each episode.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "learner/transitions.h"
#include "play/run_plan.h"
#include "troupe/v1/monitor.pb.h"

namespace troupe {

struct Testimony {
  v1::ReportRequest report;  // only its episodes, their env steps and the signals
  // Of each of those episodes, where its critic error is: a slot that carries it, the slot count
  // plus one of the batch's probes, or kNoProbe.
  std::vector<int64_t> sources;
  // Whose episodes go on. They have the last of the probes.
  std::vector<int> carriers;
};

// The critics' error is probed at one step of an episode, chosen as it opens. A choice among the
// steps in hand would follow the rounds' beat against the episodes'. Not thread-safe, except that
// Watch and Complete may overlap.
class Witness {
 public:
  // `plan` must outlive it. `recent` is the last of the `episodes` that the run has had.
  Witness(const RunPlan& plan, int64_t episodes, const Episodes& recent);

  // Of a closed batch without its abandoned episodes, and in order. Chooses the batch's probes.
  Testimony Watch(Batch& batch, int64_t round);
  // With the error at each of that batch's probes, and in order too.
  v1::ReportRequest Complete(Testimony testimony, absl::Span<const float> errors);

 private:
  static constexpr int64_t kNoProbe = -1;

  // Episodes that begin together end sorted by length, and those that reach a time limit then stay
  // together for a while. Such a stream would look like a change.
  bool IsFairSample(int64_t steps_since_restart) const;
  void NoteLengths(const Episodes& episodes);
  void NoteOpening(const Frames& frames, int64_t row, int slot);
  // Of an episode that opens at `time`, and is expected to last `length`.
  void PlanProbe(int slot, int64_t time, int64_t length);
  void AddSignals(v1::ReportRequest& report) const;

  const RunPlan& plan_;
  const bool probes_;
  int64_t episodes_;
  int64_t shortest_ = INT64_MAX;
  int64_t longest_ = 0;
  // [slot], in its own steps.
  std::vector<int64_t> restarted_at_;
  std::vector<int64_t> probe_at_;      // or kNoProbe
  std::vector<float> carried_errors_;  // [slot]; Complete's own
  int64_t statistics_;           // of an opening: a mean and a spread for each policy, or none
  std::vector<float> openings_;  // [slot][statistic]
};

}  // namespace troupe
