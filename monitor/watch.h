// The monitor's logic: a detector for each signal that the learner reports.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "core/metrics.h"
#include "monitor/ppr.h"
#include "troupe/v1/monitor.pb.h"

namespace troupe {

// Detectors carry on through a learner's restart. Not thread-safe.
class Watch {
 public:
  static constexpr int kMaxSignals = 4096;

  // `metrics` must outlive the watch.
  explicit Watch(Metrics& metrics);

  // A report that is refused changes nothing. The last one, sent again, gets the same answer.
  absl::StatusOr<v1::ReportResponse> Report(const v1::ReportRequest& request);

 private:
  struct Stream {
    Ppr detector;
    prometheus::Counter& values;
    prometheus::Counter& alarms;
    prometheus::Gauge& variance;
  };

  absl::Status Check(const v1::ReportRequest& request) const;
  void StartRun(const std::string& run);
  Stream& StreamOf(const std::string& signal);

  prometheus::Family<prometheus::Counter>& values_;
  prometheus::Family<prometheus::Counter>& alarms_;
  prometheus::Family<prometheus::Gauge>& variance_;

  std::string run_;
  v1::MonitorConfig config_;
  std::map<std::string, Stream> streams_;
  uint64_t incarnation_ = 0;
  int64_t round_ = -1;
  v1::ReportResponse last_response_;
};

}  // namespace troupe
