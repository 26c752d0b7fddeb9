// Answers the learner's calls for whichever run it has, and shows Prometheus that run's league.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/metrics.h"
#include "league/league.h"
#include "troupe/v1/league.pb.h"

namespace troupe::league {

// Standings take long in a large pool, so they are worked out beside the calls, and go with a later
// answer. Not thread-safe.
class Office {
 public:
  // Each pool is a file in `folder`. `metrics` must outlive the office.
  Office(Path folder, Metrics& metrics);
  Office(const Office&) = delete;
  Office& operator=(const Office&) = delete;
  ~Office() { Close(); }

  // A report that is refused changes nothing.
  absl::StatusOr<v1::ConsultResponse> Consult(const v1::ConsultRequest& report);
  absl::StatusOr<v1::GetSnapshotsResponse> GetSnapshots(const v1::GetSnapshotsRequest& request);
  // A copy of the pool, which has no name and so goes once it is closed. From any thread.
  absl::StatusOr<File> Copy(const std::string& pool) const;

 private:
  absl::StatusOr<Path> FileOf(const std::string& pool) const;
  absl::Status Attend(const v1::Charter& charter);
  // Adds them to `answer` if there are new ones. With `now`, makes sure that there are.
  absl::Status TendStandings(bool now, v1::ConsultResponse& answer);
  void Close();

  void Show(const v1::ConsultRequest& report, const v1::ConsultResponse& answer);
  void Show(const v1::Standings& standings);

  const Path folder_;
  std::unique_ptr<League> league_;
  std::future<absl::StatusOr<v1::Standings>> review_;
  absl::Time review_start_;

  RunSeries series_;
  prometheus::Family<prometheus::Gauge>& pool_size_;
  prometheus::Family<prometheus::Gauge>& rating_;
  prometheus::Family<prometheus::Gauge>& rating_error_;
  prometheus::Family<prometheus::Gauge>& exploitability_;
  prometheus::Family<prometheus::Counter>& steps_;
  prometheus::Family<prometheus::Counter>& reports_;
  prometheus::Family<prometheus::Counter>& seconds_;
};

}  // namespace troupe::league
