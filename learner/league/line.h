// The learner's conversation with the league, with no RPC in it.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "absl/time/time.h"
#include "core/byte_cache.h"
#include "core/metrics.h"
#include "learner/league/card.h"
#include "learner/league/usher.h"

namespace troupe {

// The calls of league.proto. Only one thread makes them.
struct LeagueCalls {
  std::function<absl::StatusOr<v1::ConsultResponse>(const v1::ConsultRequest&)> consult;
  std::function<absl::StatusOr<v1::GetSnapshotsResponse>(const v1::GetSnapshotsRequest&)>
      get_snapshots;
};

// Sends reports in the background, each again and again until it is answered. While the league is
// away, later ones are added together, so nothing is dropped and little piles up. Thread-safe.
class LeagueLine {
 public:
  struct Report {
    int64_t new_steps = 0;
    int64_t env_steps = 0;
    Results results;
    std::vector<v1::Entrant> entrants;
    bool closing = false;
  };

  struct Answer {
    v1::ConsultResponse response;
    std::shared_ptr<const Card> card;  // null in the answer to a closing report
  };

  // `metrics` must outlive it.
  LeagueLine(v1::Charter charter, uint64_t incarnation, LeagueCalls calls, Metrics& metrics);
  LeagueLine(const LeagueLine&) = delete;
  LeagueLine& operator=(const LeagueLine&) = delete;
  ~LeagueLine();

  void Post(Report report);

  // Until all that was posted is answered, or a call fails, or `patience` is up. Returns the
  // failure, and does so at once while the league is away.
  absl::Status Await(absl::Duration patience);

  // The newest, once. It has no orders and wants nobody while the league has yet to see some
  // entrants.
  std::optional<Answer> Take();

 private:
  void Run();
  absl::StatusOr<Answer> Ask(const v1::ConsultRequest& request);
  absl::Status Fetch(Card& card);

  const v1::Charter charter_;
  const uint64_t incarnation_;
  const LeagueCalls calls_;
  prometheus::Gauge& away_;
  ByteCache<std::shared_ptr<const std::string>> cache_;  // the thread's own

  std::mutex mutex_;  // guards what follows
  std::condition_variable changed_;
  std::optional<Report> waiting_;
  std::optional<v1::ConsultRequest> sending_;  // only the thread changes it
  std::optional<Answer> answer_;
  absl::Status failure_;
  bool leaving_ = false;

  std::thread thread_;
};

}  // namespace troupe
