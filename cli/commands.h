// The commands that print a result. Each returns it as one JSON object.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/learner_launch.h"
#include "core/files.h"
#include "core/json.h"
#include "play/evaluate.h"

namespace troupe {

// Runs every service on this machine until training finishes or a stop signal comes.
absl::StatusOr<Json> TrainCommand(const RunArguments& arguments);
std::string DescribeTraining(const Json& result);

struct EvalArguments {
  Path run_directory;
  std::vector<std::string> overrides;  // of `env`
  std::vector<std::string> seats;      // each AGENTS=random or AGENTS=RUN_DIR
  Evaluation evaluation;
};

absl::StatusOr<Json> EvalCommand(const EvalArguments& arguments);
std::string DescribeEvaluation(const Json& result);

// Into `output`, or by default the run's own export/ folder.
absl::StatusOr<Json> ExportCommand(const Path& run_directory, Path output);
std::string DescribeExport(const Json& result);

// A running learner: that of the `train` in `run_directory` if one is named, or else at `address`.
struct LearnerPlace {
  Path run_directory;
  std::string address;
  Path credentials;
};

absl::StatusOr<Json> StatusCommand(const LearnerPlace& place);
std::string DescribeStatus(const Json& result);

// Copies the run into `output`, which must be empty, or by default into a new folder under runs/.
absl::StatusOr<Json> PullCommand(const LearnerPlace& place, Path output);
std::string DescribePull(const Json& result);

absl::StatusOr<Json> ListCommand();
std::string DescribeListing(const Json& result);

// The lines for the keys of play/scores_json.h.
std::string DescribeScores(const Json& result);

}  // namespace troupe
