// Answers the learner's reports, and shows Prometheus what the detectors make of them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "core/metrics.h"
#include "monitor/watch.h"

namespace troupe {

// Not thread-safe.
class Desk {
 public:
  // `metrics` must outlive it.
  explicit Desk(Metrics& metrics);

  // A report that is refused changes nothing.
  absl::StatusOr<v1::ReportResponse> Answer(const v1::ReportRequest& report);

 private:
  void Count(const v1::ReportRequest& report, const v1::ReportResponse& response);
  void Show(const Watch& watch);

  prometheus::Family<prometheus::Counter>& values_;
  prometheus::Family<prometheus::Counter>& alarms_;
  prometheus::Family<prometheus::Gauge>& evidence_;
  prometheus::Family<prometheus::Gauge>& variance_;
  prometheus::Family<prometheus::Gauge>& change_time_;
  prometheus::Family<prometheus::Gauge>& change_onset_;
  prometheus::Family<prometheus::Gauge>& change_size_;

  RunSeries series_;
  std::pair<uint64_t, int64_t> counted_ = {0, -1};  // the incarnation and the round
};

}  // namespace troupe
