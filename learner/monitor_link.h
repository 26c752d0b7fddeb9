// The learner's end of its link to the monitor.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/credentials.h"
#include "core/metrics.h"
#include "core/run_directory.h"
#include "core/trajectory.h"
#include "learner/csv_log.h"
#include "learner/mailbox.h"
#include "learner/progress.h"
#include "play/run_plan.h"
#include "troupe/v1/monitor.grpc.pb.h"

namespace troupe {

// Sends each round's returns in the background, and writes the alarms that come back to alarms.csv.
// While the monitor is away, the newest rounds wait for it and older ones are dropped.
class MonitorLink {
 public:
  // `plan` and `metrics` must outlive the link.
  MonitorLink(const RunPlan& plan, const RunDirectory& directory, const std::string& address,
              const Credentials& credentials, uint64_t incarnation, Metrics& metrics);
  MonitorLink(const MonitorLink&) = delete;
  MonitorLink& operator=(const MonitorLink&) = delete;
  // Sends what is waiting, unless the monitor is away.
  ~MonitorLink() { closing_ = true; }

  // `progress` already counts the round in which `episodes` ended.
  void Report(const Progress& progress, const Episodes& episodes);

  void SayFinished() const;

 private:
  struct Letter {
    v1::ReportRequest request;
    int64_t first_episode;  // its number in the run
  };

  void Send(const Letter& letter);

  const RunPlan& plan_;
  const uint64_t incarnation_;
  std::string run_;
  std::function<std::unique_ptr<v1::MonitorService::Stub>()> connect_;
  std::unique_ptr<v1::MonitorService::Stub> stub_;  // the mailbox's thread's own
  prometheus::Counter& dropped_;
  CsvLog alarms_;
  std::atomic<bool> closing_ = false;
  bool away_ = false;  // the mailbox's thread's own
  Mailbox<Letter> mailbox_;
};

}  // namespace troupe
