#include <memory>
#include <optional>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/supervisor.h"
#include "core/change.h"
#include "core/log.h"
#include "core/process.h"
#include "core/progress_text.h"
#include "core/rpc.h"
#include "core/standings.h"
#include "core/status.h"
#include "results/changes.h"
#include "troupe/v1/learner.grpc.pb.h"

namespace troupe {
namespace {

std::optional<v1::GetStatusResponse> AskStatus(v1::LearnerService::Stub& learner) {
  grpc::ClientContext context;
  SetTimeout(context, absl::Milliseconds(500));
  v1::GetStatusResponse status;
  if (!learner.GetStatus(&context, v1::GetStatusRequest(), &status).ok()) return std::nullopt;
  return status;
}

std::string DescribeEvaluations(const Json& result) {
  std::string text;
  for (const auto& [key, title] :
       {std::pair("evaluation", "last evaluation"), {"best_evaluation", "best checkpoint"}}) {
    if (!result.contains(key)) continue;
    absl::StrAppendFormat(&text, "%-20s return %.2f at step %s\n", title,
                          result[key]["return_mean"].get<double>(),
                          Abbreviate(result[key]["env_steps"].get<double>()));
  }
  return text;
}

std::string DescribeLastChange(const Json& changes) {
  if (changes.empty()) return "";
  return absl::StrFormat(
      "%-20s %s\n",
      changes.size() == 1 ? "change" : absl::StrCat("last of ", changes.size(), " changes"),
      DescribeChange(changes.back()));
}

absl::Status Supervise(const ClaimedRun& run, const Credentials& credentials) {
  Supervisor supervisor(run);
  ProgressBar bar;
  std::optional<v1::LearnerService::Stub> learner;
  absl::Time ask_at = absl::InfinitePast();
  int64_t furthest_round = 0;
  absl::Status outcome;
  while (!supervisor.done()) {
    if (StopIsUrgent())
      return absl::AbortedError("stopped without saving; the last checkpoint stands");
    outcome.Update(supervisor.Tend());
    // Whatever else has failed, the learner gets to save.
    if (StopRequested() || !outcome.ok()) supervisor.Stop();

    if (!learner && !supervisor.learner_address().empty()) {
      learner.emplace(OpenChannel(supervisor.learner_address(), credentials, Role::kLearner));
    }
    if (learner && absl::Now() >= ask_at) {
      ask_at = absl::Now() + absl::Milliseconds(250);
      if (const std::optional<v1::GetStatusResponse> status = AskStatus(*learner)) {
        if (status->env_steps() > 0 || bar.redraws())
          bar.Show(FractionDone(*status), DescribeProgress(*status));
        if (status->rounds() > furthest_round) supervisor.NoteProgress();
        furthest_round = std::max(furthest_round, status->rounds());
      }
    }
    absl::SleepFor(absl::Milliseconds(furthest_round > 0 ? 50 : 5));
  }
  return outcome;
}

}  // namespace

absl::StatusOr<Json> TrainCommand(const RunArguments& arguments) {
  CatchStopSignals();
  TROUPE_ASSIGN_OR_RETURN(const ClaimedRun run, ClaimRun(arguments));
  const RunDirectory& directory = run.directory;
  LogInfo("run directory: ", directory.root().string());
  SayExpectedTime(run.plan, ActorCount(run.plan.config), AvailableCpus());

  // Keys last only as long as the processes that use them, so a finished run is safe to share.
  const auto remove_live_files = [&] {
    std::error_code ignored;
    std::filesystem::remove_all(directory.credentials(), ignored);
    std::filesystem::remove(directory.services(), ignored);
  };
  remove_live_files();
  const absl::Cleanup clean_up = remove_live_files;
  TROUPE_RETURN_IF_ERROR(MakeCredentials(directory.credentials()));
  TROUPE_ASSIGN_OR_RETURN(const Credentials credentials,
                          LoadCredentials(directory.credentials(), Role::kOperator));
  TROUPE_RETURN_IF_ERROR(Supervise(run, credentials));

  Json summary = ReadJson(directory.summary());
  if (!summary.is_object()) return absl::AbortedError("stopped before training began");
  summary["run_dir"] = directory.root().string();
  if (const Json best = ReadJson(directory.best().summary()); best.contains("evaluation"))
    summary["best_evaluation"] = best["evaluation"];
  if (Json standings = ReadJson(directory.standings()); standings.is_object())
    summary["league"] = std::move(standings);
  TROUPE_ASSIGN_OR_RETURN(summary["changes"], ReadChanges(directory));
  return summary;
}

std::string DescribeTraining(const Json& result) {
  const bool finished = result["finished"].get<bool>();
  return absl::StrFormat(
      "%s %s env steps in %.1f s (%s steps/s)\n%s%-20s %s\n%s%s",
      finished ? "Trained for" : "Stopped after", Abbreviate(result["env_steps"].get<double>()),
      result["wall_seconds"].get<double>(), Abbreviate(result["steps_per_second"].get<double>()),
      DescribeScores(result) + DescribeEvaluations(result) + DescribeLastChange(result["changes"]),
      "run directory", result["run_dir"].get<std::string>(),
      result.contains("league") ? "\n" + DescribeStandings(result["league"]) : "",
      finished ? "" : "The same command resumes it.\n");
}

}  // namespace troupe
