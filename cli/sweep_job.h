// One run of a sweep, and the `troupe train` that makes it.
#pragma once

#include <memory>
#include <string>

#include "cli/child_process.h"
#include "cli/sweep_grid.h"
#include "core/json.h"
#include "core/run_directory.h"

namespace troupe {

// The run is in VARIANT/seed-N, with its configuration in seed-N.yaml and all that `train` printed
// in seed-N.log.
class SweepJob {
 public:
  enum class State : uint8_t { kWaiting, kRunning, kFinished, kStopped, kFailed };

  // It has already finished, if an earlier sweep saw the same settings to their end in `directory`.
  SweepJob(SweepRun run, RunDirectory directory);

  State state() const { return state_; }
  const SweepRun& run() const { return run_; }

  // `launcher` is as in SweepArguments. Call it from the main thread.
  void Start(const std::string& launcher);
  // Never blocks. Notices that the process has ended.
  void Poll();
  // Has it save and exit.
  void Stop() const;

  // As far as its files say.
  double FractionDone() const;

  // Its place, its state, and its summary or its error.
  Json Describe() const;

 private:
  Path Log() const { return directory_.root().string() + ".log"; }
  absl::Status Launch(const std::string& launcher);
  absl::Status Conclude(const Exit& exit);
  void Fail(const absl::Status& status);

  SweepRun run_;
  RunDirectory directory_;
  State state_ = State::kWaiting;
  std::unique_ptr<ChildProcess> process_;
  int64_t log_start_ = 0;  // of this attempt
  Json summary_;
  std::string error_;
};

}  // namespace troupe
