// What every change detector does, and the ones on offer.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "troupe/v1/detector.pb.h"

namespace troupe {

// Which way a signal must move to count. The KSWIN detectors look both ways regardless.
enum class Direction : uint8_t { kFall, kRise, kEither };

struct Sample {
  double value = 0;  // finite
  int64_t episode = 0;
  int64_t env_steps = 0;

  v1::Mark mark() const;
};

// Keeps all that it remembers in the state that it was made with, whose size does not grow.
class Detector {
 public:
  Detector() = default;
  Detector(const Detector&) = delete;
  Detector& operator=(const Detector&) = delete;
  virtual ~Detector() = default;

  // Returns whether the sample raises an alarm. The detector then starts again.
  virtual bool Observe(const Sample& sample) = 0;
  // The weights that made the samples change here.
  virtual void EndRound() {}
  // Forgets what the signal has been like.
  virtual void Restart() = 0;

  // What the last sample made of the test's statistic, or NaN if there was no test.
  double statistic() const { return statistic_; }
  // An alarm needs a statistic above it.
  virtual double threshold() const = 0;
  // Adds what the detector knows of the last alarm's onset and shift.
  virtual void Explain(v1::Alarm& /*alarm*/) const {}
  // The earliest onset that a later alarm could have, unless that lies ahead.
  virtual std::optional<int64_t> SuspectEnvSteps() const { return std::nullopt; }

 protected:
  double statistic_ = NAN;
};

// `config` must have passed CheckMonitor, and `state`, which may hold anything, must outlive the
// detector.
std::unique_ptr<Detector> MakeDetector(v1::DetectorName name, const v1::MonitorConfig& config,
                                       Direction direction, v1::DetectorState& state);

// Of the sample that `detector` has just raised one for.
v1::Alarm AlarmOf(const Detector& detector, v1::DetectorName name, const std::string& signal,
                  const Sample& sample);

}  // namespace troupe
