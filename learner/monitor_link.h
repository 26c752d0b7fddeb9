// The learner's end of its link to the monitor.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "core/credentials.h"
#include "core/metrics.h"
#include "core/run_directory.h"
#include "learner/csv_log.h"
#include "learner/mailbox.h"
#include "learner/responder.h"
#include "play/run_plan.h"
#include "troupe/v1/monitor.grpc.pb.h"

namespace troupe {

// Sends each round's signals in the background, and writes the alarms that come back to alarms.csv.
// While the monitor is away, the newest rounds wait for it and older ones are dropped.
class MonitorLink {
 public:
  // `plan` and `metrics` must outlive the link. `detectors` is their state so far.
  MonitorLink(const RunPlan& plan, const RunDirectory& directory, const std::string& address,
              const Credentials& credentials, uint64_t incarnation, std::string detectors,
              Metrics& metrics);
  MonitorLink(const MonitorLink&) = delete;
  MonitorLink& operator=(const MonitorLink&) = delete;
  ~MonitorLink() { Close(); }

  // Fills in the rest of `report`, which has the round's episodes and signals.
  void Report(int64_t round, v1::ReportRequest report);
  // Never waits for the monitor.
  Findings TakeFindings();
  // Sends what is waiting, unless the monitor is away.
  void Close();
  void SayFinished() const;

 private:
  void Send(v1::ReportRequest report);
  // Nothing if the monitor refuses, or is away when it is time to leave.
  std::optional<v1::ReportResponse> Ask(const v1::ReportRequest& report);

  const RunPlan& plan_;
  const uint64_t incarnation_;
  std::string run_;
  std::function<std::unique_ptr<v1::MonitorService::Stub>()> connect_;
  prometheus::Counter& dropped_;
  CsvLog alarms_;
  std::atomic<bool> closing_ = false;
  std::atomic<int64_t> last_unsettled_round_ = -1;

  // The mailbox's thread's own.
  std::unique_ptr<v1::MonitorService::Stub> stub_;
  std::string detectors_;
  int64_t answered_round_ = -1;
  bool away_ = false;

  std::mutex mutex_;
  Findings findings_;  // guarded by mutex_
  Mailbox<v1::ReportRequest> mailbox_;
};

}  // namespace troupe
