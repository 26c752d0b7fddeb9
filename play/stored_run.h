// Reads a run directory back, without running its environment.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/json.h"
#include "core/run_directory.h"
#include "nn/weights.h"
#include "play/run_plan.h"

namespace troupe {

// Writes what LoadStoredPlan reads. Files that already say the same are left alone, so that a
// learner can come back while its disk is full.
absl::Status StorePlan(const RunPlan& plan, const RunDirectory& directory);

// `overrides` are as for LoadRunPlan.
absl::StatusOr<RunPlan> LoadStoredPlan(const RunDirectory& directory,
                                       absl::Span<const std::string> overrides = {});

// The stage of play/stages.h in which its weights were last trained. `config` may be other than its
// own.
absl::StatusOr<int> StageOfRun(const RunDirectory& directory, const v1::Config& config);

// LoadStoredPlan, with the environment's parameters as they were when the weights were saved.
absl::StatusOr<RunPlan> LoadPlanOfWeights(const RunDirectory& directory,
                                          std::vector<std::string> overrides = {});

// `summary` is what summary.json held, which may be anything, and may be from before `total_steps`
// was raised.
bool SaysFinished(const Json& summary, int64_t total_steps = 0);

// The two parts of RUN_DIR@SELECTION. The second may be empty.
std::pair<RunDirectory, std::string> SplitSelection(const std::string& source);

struct StoredWeights {
  std::string bytes;
  std::vector<PolicyWeights> policies;
};

// Fails unless the folder is a run that has been trained.
absl::StatusOr<StoredWeights> LoadStoredWeights(const RunDirectory& directory);

}  // namespace troupe
