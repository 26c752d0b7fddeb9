// What `train` and `learner` do before troupe-learner starts: settle whose the run directory is.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/files.h"
#include "core/run_directory.h"
#include "play/run_plan.h"

namespace troupe {

struct RunArguments {
  Path config;
  std::vector<std::string> overrides;
  Path run_directory;  // empty: under runs/, by the configuration's name
};

// A run that this process, and the learner that it starts, own.
struct ClaimedRun {
  RunPlan plan;
  RunDirectory directory;
  File lock;
};

// Checks the configuration, claims the directory and stores the configuration there. A directory
// that holds a run is resumed, unless a setting has changed that may not. When none is named, takes
// the first of runs/NAME, runs/NAME-2 and so on that is free or holds this same run unfinished.
absl::StatusOr<ClaimedRun> ClaimRun(const RunArguments& arguments,
                                    const Describer& describe = DescribeHere);

// What the learner keeps of rounds and of its replay.
int64_t LearnerBytes(const RunPlan& plan);
int64_t MachineBytes();

// Logs how long the simulator alone will take, if it was timed.
void SayExpectedTime(const RunPlan& plan, int actors, int cpus);

struct LearnerLinks {
  Path credentials;
  std::string address;
  std::string metrics_address;
  std::string monitor_address;
  std::string league_address;
  int quorum = 1;
  bool supervised = false;
};

// The program and its arguments. It must inherit the run's lock.
std::vector<std::string> LearnerCommand(const RunDirectory& directory, const LearnerLinks& links);

// Becomes the learner. Returns only on failure.
absl::Status ExecLearner(const RunArguments& arguments, LearnerLinks links);

}  // namespace troupe
