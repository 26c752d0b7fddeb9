// Shows how training is going: in CSV files, and to TensorBoard, Prometheus and GetStatus.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "core/metrics.h"
#include "core/run_directory.h"
#include "learner/algorithm.h"
#include "learner/csv_log.h"
#include "learner/event_log.h"
#include "learner/progress.h"
#include "learner/recent.h"
#include "learner/trainer.h"
#include "play/run_plan.h"
#include "play/scores.h"
#include "troupe/v1/learner.pb.h"

namespace troupe {

class Scoreboard {
 public:
  // `plan` and `metrics` must outlive the scoreboard.
  Scoreboard(const RunPlan& plan, const RunDirectory& directory, const Progress& restored,
             const std::string& device, Metrics& metrics);

  // After each update, from one thread.
  void Record(const Progress& progress, const RoundResult& result);
  // From the same thread. `then` is when the weights were taken.
  void RecordEvaluation(const Progress& then, const Scores& scores);

  void Flush();

  // From any thread.
  v1::GetStatusResponse Status() const;

 private:
  Scores Show(const Progress& progress);
  // Starts with the columns that say when, adds `figures`, and writes it all.
  void Log(const Progress& progress, const NamedValues& figures, CsvLog& csv,
           std::string_view tag_prefix);
  void WriteEpisodes(int64_t rounds, const v1::ReportRequest& signals);
  void WriteRow(const Progress& progress, const Scores& scores,
                absl::Span<const Measurement> measurements);

  const RunPlan& plan_;
  Metrics& metrics_;
  prometheus::Counter& env_steps_;
  prometheus::Gauge& run_steps_;
  prometheus::Gauge& episodes_;
  prometheus::Gauge& progress_;
  prometheus::Family<prometheus::Gauge>& returns_;
  prometheus::Family<prometheus::Gauge>& episode_metrics_;
  prometheus::Family<prometheus::Gauge>& evaluation_returns_;
  prometheus::Counter& waiting_;
  prometheus::Counter& preparing_;
  prometheus::Counter& updating_;
  std::vector<prometheus::Gauge*> measured_;
  Recent<3> recent_;  // env steps, preparing, updating

  CsvLog csv_;
  CsvLog evaluations_;
  GrowingFile episode_log_;
  EventLog events_;
  int64_t last_row_rounds_;
  double last_row_seconds_;
  std::shared_ptr<const v1::Standings> standings_;  // that status_ has

  mutable std::mutex mutex_;
  v1::GetStatusResponse status_;  // guarded by mutex_
  absl::Time shown_at_;           // guarded by mutex_
};

}  // namespace troupe
