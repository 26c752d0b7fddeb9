// The monitor's logic: detectors on each of a run's signals.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "monitor/detector.h"

namespace troupe {

// One change is one alarm: when any signal's main detector raises it, they all start again. Not
// thread-safe.
class Watch {
 public:
  static constexpr int kMaxSignals = 16384;

  // The detectors of one signal.
  struct Stream {
    v1::SignalState* state = nullptr;
    std::unique_ptr<Detector> detector;  // null if the signal's kind is not watched
    std::vector<std::unique_ptr<Detector>> beside;
  };

  // Fails unless a watch could take it.
  static absl::Status Check(const v1::ReportRequest& report);

  // Goes on from `state`, unless that is damaged or is of other settings. `config` must have passed
  // CheckMonitor.
  Watch(v1::MonitorConfig config, const std::string& state);

  // Of one round, in whose report only `unsettled`, the episodes and the signals matter. Gives no
  // state.
  v1::ReportResponse Observe(const v1::ReportRequest& report, absl::Time now);

  std::string state() const { return state_.SerializeAsString(); }
  const v1::MonitorConfig& config() const { return config_; }
  // By signal.
  const std::map<std::string, Stream>& streams() const { return streams_; }

 private:
  Stream& StreamOf(const std::string& signal);

  v1::MonitorConfig config_;
  v1::WatchState state_;
  std::map<std::string, Stream> streams_;
};

// In which a change would show in a signal of that name. Returns, and anything unknown, fall.
Direction DirectionOf(std::string_view signal);

}  // namespace troupe
