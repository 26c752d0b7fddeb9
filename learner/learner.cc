#include "learner/learner.h"

#include <memory>
#include <optional>
#include <random>
#include <utility>

#include "absl/time/clock.h"
#include "core/log.h"
#include "core/process.h"
#include "core/rpc.h"
#include "core/status.h"
#include "learner/monitor_link.h"
#include "learner/saver.h"
#include "learner/scoreboard.h"
#include "learner/service.h"
#include "learner/trainer.h"

namespace troupe {
namespace {

uint64_t NewIncarnation() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64_t>(1)(entropy);
}

// Brings the algorithm and the run's files back to the newest checkpoint.
absl::StatusOr<Progress> Restore(const RunPlan& plan, const RunDirectory& directory,
                                 Algorithm& algorithm) {
  TROUPE_ASSIGN_OR_RETURN(std::optional<Checkpoint> checkpoint,
                          RestoreCheckpoint(directory, plan.env));
  Progress progress(plan.env);
  if (checkpoint) {
    TROUPE_RETURN_IF_ERROR(Annotate(algorithm.Load(checkpoint->algorithm), "cannot resume"));
    progress = std::move(checkpoint->progress);
  }
  TROUPE_RETURN_IF_ERROR(TrimCsv(directory.metrics(), progress.rounds));
  // The monitor never rolls back, so its alarms all stay.
  TROUPE_RETURN_IF_ERROR(TrimCsv(directory.alarms(), INT64_MAX));
  if (progress.rounds >= plan.total_rounds()) {
    LogInfo("this run has already finished; raise total_steps to train it further");
  } else {
    LogInfo(checkpoint ? absl::StrCat("resuming from step ", progress.rounds * plan.round_steps())
                       : "training",
            " on ", algorithm.device());
  }
  return progress;
}

// Exiting would lose all since the last good checkpoint, so a full disk is waited out.
absl::Status SaveAtLast(Saver& saver, const Snapshot& snapshot) {
  for (int attempt = 0;; ++attempt) {
    absl::Status status = saver.SaveAndWait(snapshot);
    if (status.ok() || StopIsUrgent()) return status;
    if (attempt % 60 == 0)
      LogWarning(status.message(),
                 "; trying again every second, until it works or Ctrl-C is pressed three times");
    absl::SleepFor(absl::Seconds(1));
  }
}

}  // namespace

absl::Status RunLearner(const LearnerOptions& options) {
  const RunDirectory directory(options.run_directory);
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan, LoadRunPlan(directory.config()));
  TROUPE_ASSIGN_OR_RETURN(const Credentials credentials,
                          LoadCredentials(options.credentials, Role::kLearner));
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Algorithm> algorithm, MakeAlgorithm(plan));
  TROUPE_ASSIGN_OR_RETURN(Progress progress, Restore(plan, directory, *algorithm));

  const uint64_t incarnation = NewIncarnation();
  Metrics metrics;
  prometheus::Counter& waiting =
      metrics.Counter("learner_waiting_seconds_total", "Time between updates, waiting for actors.");
  prometheus::Counter& preparing =
      metrics.Counter("learner_preparing_seconds_total",
                      "Time putting rounds together and uploading them, which overlaps updates.");
  prometheus::Counter& updating =
      metrics.Counter("learner_updating_seconds_total", "Time in updates.");
  Scoreboard scoreboard(plan, directory, progress, metrics);
  Saver saver(plan, directory, algorithm->device(), metrics);
  std::optional<MonitorLink> monitor;
  if (!options.monitor_address.empty()) {
    monitor.emplace(plan, directory, options.monitor_address, credentials, incarnation, metrics);
  }
  Rounds rounds(plan.config.rollout().envs(), options.quorum);
  Venue venue(plan, incarnation, rounds, metrics);
  LearnerService service(venue, [&] { return scoreboard.Status(); });
  TROUPE_RETURN_IF_ERROR(metrics.Serve(options.metrics_address));
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<RpcServer> server,
                          RpcServer::Start(options.address, credentials, service));
  AnnounceAddresses(server->address(), metrics.address());

  const auto snapshot = [&] {
    return Snapshot{{progress, algorithm->Save()}, algorithm->Policies()};
  };
  // The first update is saved at once, so that a disk that cannot be written shows early.
  absl::Time next_save = absl::InfinitePast();
  const auto after_update = [&](const RoundResult& result) {
    waiting.Increment(absl::ToDoubleSeconds(result.waiting));
    preparing.Increment(absl::ToDoubleSeconds(result.preparing));
    updating.Increment(absl::ToDoubleSeconds(result.updating));
    scoreboard.Record(progress, result.measurements);
    if (monitor) monitor->Report(progress, result.episodes);
    if (absl::Now() < next_save) return;
    saver.Save(snapshot());
    next_save = absl::Now() + absl::Seconds(plan.config.checkpoint().interval_seconds());
  };
  absl::Status status =
      Trainer(plan, *algorithm, rounds, progress).Run(StopRequested, after_update);

  scoreboard.Flush();
  if (status.ok()) status = SaveAtLast(saver, snapshot());
  const bool finished = status.ok() && progress.rounds >= plan.total_rounds();
  service.Dismiss(finished ? absl::OkStatus() : absl::UnavailableError("the learner has stopped"));
  return status;
}

}  // namespace troupe
