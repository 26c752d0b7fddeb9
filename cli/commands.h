// The commands that print a result. Each returns it as one JSON object.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/learner_launch.h"
#include "cli/match.h"
#include "cli/sweep_grid.h"
#include "core/files.h"
#include "core/json.h"
#include "play/evaluate.h"
#include "play/film.h"

namespace troupe {

// Runs every service on this machine until training finishes or a stop signal comes.
absl::StatusOr<Json> TrainCommand(const RunArguments& arguments);
std::string DescribeTraining(const Json& result);

struct SweepArguments {
  SweepGrid grid;
  Path output;           // empty: under runs/, by the configuration's name
  int jobs = 0;          // runs at once; 0 is as many as suit the machine or the launcher
  std::string launcher;  // shell words that go before each `troupe train`
};

// A run that fails is counted in the result's "failed", and stops no other.
absl::StatusOr<Json> SweepCommand(const SweepArguments& arguments);
std::string DescribeSweep(const Json& result);

struct ReportArguments {
  std::vector<Path> places;
  Path output = "report.html";
  std::string metric = "return_mean";
  bool lower_is_better = false;
  bool training = false;             // passes over evaluations
  std::vector<std::string> ignored;  // settings, or whole sections, that tell no variants apart
  std::vector<std::string> ranges;   // each TASK=LOW,HIGH
};

absl::StatusOr<Json> ReportCommand(const ReportArguments& arguments);
std::string DescribeReport(const Json& result);

struct EvalArguments {
  Evaluation evaluation;
  std::vector<std::string> against;  // each plays the run, from either seat
  std::vector<std::string> cross;    // these play each other too
  int64_t best_response_steps = 0;
};

absl::StatusOr<Json> EvalCommand(const MatchArguments& arguments, EvalArguments options);
std::string DescribeEvaluation(const Json& result);

// Into `output`, or by default the run's own render.gif.
absl::StatusOr<Json> RenderCommand(const MatchArguments& arguments, const Filming& filming,
                                   Path output);
std::string DescribeRendering(const Json& result);

// `source` is RUN_DIR or RUN_DIR@SELECTION. Into `output`, or by default the run's own export/
// folder.
absl::StatusOr<Json> ExportCommand(const std::string& source, Path output);
std::string DescribeExport(const Json& result);

struct DetectArguments {
  Path source;                         // a file, "-" for standard input, or a run directory
  std::vector<std::string> overrides;  // of the `monitor` section, without its name
  std::string detector;                // empty: the default, or the run's own
  std::string column;
  std::string direction;  // fall, rise or either; empty goes by the column's name
  std::optional<int64_t> change_at;
  bool statistics = false;
};
absl::StatusOr<Json> DetectCommand(const DetectArguments& arguments);
std::string DescribeDetection(const Json& result);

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
