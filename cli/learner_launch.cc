#include "cli/learner_launch.h"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/child_process.h"
#include "cli/introduction.h"
#include "cli/shipped_configs.h"
#include "core/address.h"
#include "core/json.h"
#include "core/log.h"
#include "core/monitor_settings.h"
#include "core/progress_text.h"
#include "core/settings.h"
#include "core/status.h"
#include "core/trajectory.h"
#include "envs/registry.h"
#include "play/algorithms.h"
#include "play/architecture.h"
#include "play/initial_weights.h"
#include "play/league_plan.h"
#include "play/replay_size.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

// Long enough for the processes of a `train` that was just killed to be gone.
constexpr absl::Duration kOwnerPatience = absl::Seconds(1);

// That rule out resuming. The environment's code may change, since that is how a fault is mended.
std::vector<std::string> Changes(const RunPlan& stored, const RunPlan& plan) {
  std::vector<std::string> changes = ForbiddenChanges(stored.config, plan.config);
  if (!changes.empty()) return changes;
  if (const std::optional<std::string> mismatch = stored.env.Mismatch(plan.env))
    return {"the environment differs, as " + *mismatch};
  if (Describe(stored.env.state) != Describe(plan.env.state))
    return {"the environment's state differs"};
  if (!IsInPython(plan.env.name) && stored.env.metrics != plan.env.metrics)
    return {"the environment's metrics differ"};
  return {};
}

// The first `count` of env.changes.
Json ScheduleOf(const v1::Config& config, int count = INT32_MAX) {
  Json changes = SettingsToJson(config.env())["changes"];
  if (count < std::ssize(changes)) changes.erase(changes.begin() + count, changes.end());
  return changes;
}

// The learner holds several rounds, and would be killed without a word.
absl::Status CheckMemory(const RunPlan& plan) {
  const bool replays = Replays(plan.config.algorithm());
  const int64_t needed = LearnerBytes(plan);
  const int64_t there = MachineBytes();
  if (needed < there / 4 * 3) return absl::OkStatus();
  return InvalidArgument(
      "the learner's ", plan.config.policy_lag() + 2, " rounds", replays ? " and its replay" : "",
      " would take ", needed >> 20, " MiB, and this machine has ", there >> 20, "; lower ",
      replays ? "algorithm.replay.megabytes, " : "", "rollout.envs or rollout.length");
}

// With nothing left to train, the stored settings must go on saying how the weights came about.
void KeepHistory(const RunDirectory& directory, const v1::Config& stored, v1::Config& config) {
  const Json summary = ReadJson(directory.summary());
  if (!SaysFinished(summary, std::max(stored.total_steps(), config.total_steps()))) return;
  config.set_total_steps(stored.total_steps());
  config.set_precision(stored.precision());
  *config.mutable_algorithm() = stored.algorithm();
  *config.mutable_league() = stored.league();
  if (Responds(stored.monitor()) || Responds(config.monitor()))
    *config.mutable_monitor() = stored.monitor();
}

// Also gives the plan the metrics that the run's files already have.
absl::Status Resume(const RunDirectory& directory, RunPlan& plan) {
  if (directory.ListCheckpoints().empty()) {
    if (!Exists(directory.weights())) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat(
        directory.root().string(),
        " holds trained weights but no checkpoint to resume from; choose another --run-dir"));
  }
  TROUPE_ASSIGN_OR_RETURN(const RunPlan stored, LoadStoredPlan(directory));
  std::vector<std::string> changes = Changes(stored, plan);
  if (ScheduleOf(stored.config) != ScheduleOf(plan.config)) {
    TROUPE_ASSIGN_OR_RETURN(const int made, StageOfRun(directory, stored.config));
    TROUPE_ASSIGN_OR_RETURN(const int due, StageOfRun(directory, plan.config));
    if (ScheduleOf(stored.config, made) != ScheduleOf(plan.config, due))
      changes.emplace_back("env.changes differ within the steps that have been trained");
  }
  if (!changes.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat(directory.root().string(),
                     " holds a run with other settings: ", absl::StrJoin(changes, "; "),
                     ". Change them back to resume it, or choose another --run-dir"));
  }
  KeepHistory(directory, stored.config, plan.config);
  if (stored.env.version != plan.env.version) {
    LogWarning("resuming with an environment that has changed, from ", stored.env.version, " to ",
               plan.env.version);
  }
  if (IsInPython(plan.env.name)) {
    plan.env.metrics = stored.env.metrics;
    *plan.config.mutable_env()->mutable_metrics() = stored.config.env().metrics();
  }
  return absl::OkStatus();
}

absl::Status CheckOtherRuns(const RunPlan& plan) {
  for (const auto& [name, member] : plan.config.league().members())
    TROUPE_RETURN_IF_ERROR(EntrantsOf(plan, name).status());
  return plan.config.has_initial_weights() ? FindInitialWeights(plan).status() : absl::OkStatus();
}

absl::StatusOr<ClaimedRun> Claim(RunPlan plan, const RunDirectory& directory) {
  if (directory.IsPartOfAnother()) {
    return InvalidArgument(directory.root().string(),
                           " belongs to the run around it; copy it elsewhere to resume it, or name "
                           "it as initial_weights");
  }
  // Before anything is written. Once there is a checkpoint, they are no longer needed.
  if (directory.ListCheckpoints().empty()) TROUPE_RETURN_IF_ERROR(CheckOtherRuns(plan));
  TROUPE_ASSIGN_OR_RETURN(File lock, directory.Claim(kOwnerPatience));
  TROUPE_RETURN_IF_ERROR(Resume(directory, plan));
  TROUPE_RETURN_IF_ERROR(StorePlan(plan, directory));
  return ClaimedRun{std::move(plan), directory, std::move(lock)};
}

// A survey is bounded in time, so a second one might find otherwise and keep a run from resuming.
void RecallFindings(const RunDirectory& directory, v1::EnvConfig& env) {
  if (!IsInPython(env.name()) || directory.ListCheckpoints().empty()) return;
  const absl::StatusOr<RunPlan> stored = LoadStoredPlan(directory);
  if (!stored.ok()) return;
  if (!env.has_state()) env.set_state(stored->config.env().state());
  if (!env.has_masks()) env.set_masks(stored->config.env().masks());
}

// Whether an unnamed run may go here: nothing is there, or this very run is, unfinished.
bool IsCandidate(const RunDirectory& directory, const RunPlan& plan) {
  if (!Exists(directory.root())) return true;
  if (!directory.CheckIsRun().ok()) return false;
  if (SaysFinished(ReadJson(directory.summary()))) return false;
  if (!Exists(directory.weights())) return true;
  const absl::StatusOr<RunPlan> stored = LoadStoredPlan(directory);
  return stored.ok() && stored->config.total_steps() == plan.config.total_steps() &&
         ScheduleOf(stored->config) == ScheduleOf(plan.config) && Changes(*stored, plan).empty();
}

}  // namespace

absl::StatusOr<ClaimedRun> ClaimRun(const RunArguments& arguments, const Describer& describe) {
  const auto describe_as_before = [&](v1::EnvConfig& env) {
    if (!arguments.run_directory.empty())
      RecallFindings(RunDirectory(arguments.run_directory), env);
    return describe(env);
  };
  TROUPE_ASSIGN_OR_RETURN(const Path config, FindConfig(arguments.config));
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan,
                          LoadRunPlan(config, arguments.overrides, describe_as_before));
  TROUPE_RETURN_IF_ERROR(CheckMemory(plan));
  if (!arguments.run_directory.empty()) return Claim(plan, RunDirectory(arguments.run_directory));

  TROUPE_RETURN_IF_ERROR(MakeDirectories("runs"));
  for (int number = 1;; ++number) {
    const RunDirectory directory(NumberedRun(arguments.config.stem().string(), number));
    if (!IsCandidate(directory, plan)) continue;
    absl::StatusOr<ClaimedRun> run = Claim(plan, directory);
    if (!absl::IsFailedPrecondition(run.status()) || !Exists(directory.root())) return run;
  }
}

int64_t LearnerBytes(const RunPlan& plan) {
  // A league's several learners each have a copy of their part of two rounds.
  const int rounds = plan.config.policy_lag() + (LearnersOf(plan.config).size() > 1 ? 4 : 2);
  int64_t step_bytes = Trajectory(plan.env).LaneStepBytes() * rounds;
  // Agent-specific critics have a copy of the state for each agent, in two rounds.
  if (const CriticView view = ViewOfCritics(plan);
      view.own_observation && (view.state || view.all_observations)) {
    for (const PolicySpec& policy : plan.policies)
      step_bytes += 2 * int64_t{sizeof(float)} * policy.size() * CriticInput(plan, &policy).size;
  }
  const auto [rows, row_bytes] =
      Replays(plan.config.algorithm()) ? SizeOfReplay(plan) : ReplaySize{};
  return step_bytes * plan.round_steps() + rows * row_bytes;
}

int64_t MachineBytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

void SayExpectedTime(const RunPlan& plan, int actors, int cpus) {
  if (plan.env.step_seconds <= 0) return;
  const v1::EnvConfig& env = plan.config.env();
  const int slots = plan.config.rollout().envs();
  const int workers = env.isolate() ? slots : std::min(slots, actors * env.workers());
  const double work = plan.env.step_seconds * static_cast<double>(plan.round_steps());
  const double seconds = work / std::min(workers, cpus);
  LogInfo(
      absl::StrFormat("an env step takes %.3g ms; with %d worker%s, expect %.3g s for each round "
                      "of %d steps, and %s in all%s",
                      1e3 * plan.env.step_seconds, workers, workers == 1 ? "" : "s", seconds,
                      plan.round_steps(), Clock(seconds * static_cast<double>(plan.total_rounds())),
                      workers > cpus ? ", or less if the simulator mostly waits" : ""));
}

std::vector<std::string> LearnerCommand(const RunDirectory& directory, const LearnerLinks& links) {
  return {OwnProgram().replace_filename("troupe-learner").string(),
          directory.root().string(),
          links.credentials.string(),
          links.address,
          links.metrics_address,
          links.monitor_address,
          links.league_address,
          absl::StrCat(links.quorum),
          links.supervised ? "supervised" : "alone"};
}

absl::Status ExecLearner(const RunArguments& arguments, LearnerLinks links) {
  SetLogName("learner");
  for (const std::string& address : {links.monitor_address, links.league_address}) {
    if (!address.empty()) TROUPE_RETURN_IF_ERROR(CheckAddress(address));
  }
  const auto describe = [&](v1::EnvConfig& env) {
    return FamilyOf(env.name()) == nullptr ? DescribeHere(env) : AskAnActor(env, links);
  };
  TROUPE_ASSIGN_OR_RETURN(const ClaimedRun run, ClaimRun(arguments, describe));
  SayExpectedTime(run.plan, links.quorum, INT32_MAX);
  return Exec(LearnerCommand(run.directory, links), run.lock);
}

}  // namespace troupe
