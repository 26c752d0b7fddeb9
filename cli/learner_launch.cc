#include "cli/learner_launch.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "cli/child_process.h"
#include "core/address.h"
#include "core/json.h"
#include "core/settings.h"
#include "core/status.h"

namespace troupe {
namespace {

// Long enough for the processes of a `train` that was just killed to be gone.
constexpr absl::Duration kOwnerPatience = absl::Seconds(1);

absl::Status CheckResumable(const RunDirectory& directory, const RunPlan& plan) {
  if (directory.ListCheckpoints().empty()) {
    if (!Exists(directory.weights())) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat(
        directory.root().string(),
        " holds trained weights but no checkpoint to resume from; choose another --run-dir"));
  }
  TROUPE_ASSIGN_OR_RETURN(const RunPlan stored, LoadRunPlan(directory.config()));
  const std::vector<std::string> changes = ForbiddenChanges(stored.config, plan.config);
  if (changes.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      directory.root().string(), " holds a run with other settings: ", absl::StrJoin(changes, "; "),
      ". Change them back to resume it, or choose another --run-dir"));
}

absl::StatusOr<ClaimedRun> Claim(const RunPlan& plan, const RunDirectory& directory) {
  TROUPE_ASSIGN_OR_RETURN(File lock, directory.Claim(kOwnerPatience));
  TROUPE_RETURN_IF_ERROR(CheckResumable(directory, plan));
  // So a learner can come back while its disk is full.
  if (const std::string yaml = plan.ResolvedYaml();
      ReadFile(directory.config()).value_or("") != yaml) {
    TROUPE_RETURN_IF_ERROR(ReplaceFile(directory.config(), yaml));
  }
  return ClaimedRun{plan, directory, std::move(lock)};
}

// Whether an unnamed run may go here: nothing is there, or this very run is, unfinished.
bool IsCandidate(const RunDirectory& directory, const RunPlan& plan) {
  if (!Exists(directory.root())) return true;
  if (!directory.CheckIsRun().ok()) return false;
  const Json summary = Json::parse(ReadFile(directory.summary()).value_or(""), nullptr, false);
  if (summary.is_object() && summary.value("finished", Json()) == Json(true)) return false;
  if (!Exists(directory.weights())) return true;
  const absl::StatusOr<RunPlan> stored = LoadRunPlan(directory.config());
  return stored.ok() && stored->config.total_steps() == plan.config.total_steps() &&
         ForbiddenChanges(stored->config, plan.config).empty();
}

}  // namespace

absl::StatusOr<ClaimedRun> ClaimRun(const RunArguments& arguments) {
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan, LoadRunPlan(arguments.config, arguments.overrides));
  if (!arguments.run_directory.empty()) return Claim(plan, RunDirectory(arguments.run_directory));

  TROUPE_RETURN_IF_ERROR(MakeDirectories("runs"));
  for (int number = 1;; ++number) {
    const RunDirectory directory(NumberedRun(arguments.config.stem().string(), number));
    if (!IsCandidate(directory, plan)) continue;
    absl::StatusOr<ClaimedRun> run = Claim(plan, directory);
    if (!absl::IsFailedPrecondition(run.status()) || !Exists(directory.root())) return run;
  }
}

std::vector<std::string> LearnerCommand(const RunDirectory& directory, const LearnerLinks& links) {
  return {OwnProgram().replace_filename("troupe-learner").string(),
          directory.root().string(),
          links.credentials.string(),
          links.address,
          links.metrics_address,
          links.monitor_address,
          absl::StrCat(links.quorum),
          links.supervised ? "supervised" : "alone"};
}

absl::Status ExecLearner(const RunArguments& arguments, const LearnerLinks& links) {
  if (!links.monitor_address.empty()) TROUPE_RETURN_IF_ERROR(CheckAddress(links.monitor_address));
  TROUPE_ASSIGN_OR_RETURN(const ClaimedRun run, ClaimRun(arguments));
  return Exec(LearnerCommand(run.directory, links), run.lock);
}

}  // namespace troupe
