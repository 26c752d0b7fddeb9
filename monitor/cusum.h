// The default detector: Page's cumulative sum, against the level that the signal had when the sum
// began.
//
//   z = min(kCap, (level - value) / deviation)    for a fall
//   sum = max(0, sum + z - allowance)             with an alarm above the threshold
//
// The allowance is the least effect, or more where the signal is known to wobble more.
#pragma once

#include <optional>

#include "monitor/detector.h"

namespace troupe {

class Cusum : public Detector {
 public:
  Cusum(const v1::CusumConfig& config, Direction direction, v1::CusumState& state);

  bool Observe(const Sample& sample) override;
  void EndRound() override;
  void Restart() override { state_.Clear(); }
  double threshold() const override { return threshold_; }
  void Explain(v1::Alarm& alarm) const override { alarm.MergeFrom(explanation_); }
  std::optional<int64_t> SuspectEnvSteps() const override;

 private:
  // `sign` is -1 for a fall, and 1 for a rise. Returns the sum.
  double Accumulate(const Sample& sample, double sign, v1::CusumSide& side);
  // Fixes what a sum that is leaving 0 is measured against.
  void Anchor(const Sample& sample, double sign, v1::CusumSide& side) const;
  void Learn(double value);
  double Deviation() const;
  // The level's own standard error, in deviations.
  double LevelError() const;

  double min_effect_;
  double memory_;  // the mean age of the values in the level
  Direction direction_;
  double threshold_;
  v1::CusumState& state_;
  v1::Alarm explanation_;
};

}  // namespace troupe
