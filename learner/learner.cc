#include "learner/learner.h"

#include <memory>
#include <optional>
#include <random>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/log.h"
#include "core/process.h"
#include "core/progress_text.h"
#include "core/rpc.h"
#include "core/status.h"
#include "learner/examiner.h"
#include "learner/league/attachment.h"
#include "learner/monitor_link.h"
#include "learner/responder.h"
#include "learner/saver.h"
#include "learner/scoreboard.h"
#include "learner/service.h"
#include "learner/trainer.h"
#include "learner/warm_start.h"
#include "play/algorithms.h"
#include "play/stages.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

// Actors try to connect twice a second.
constexpr absl::Duration kGathering = absl::Seconds(1);
// After its end, for Prometheus to get the last figures and for absent actors to hear of it.
constexpr absl::Duration kLingering = absl::Seconds(5);

uint64_t NewIncarnation() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64_t>(1)(entropy);
}

// Returns whether a replay has been lost.
bool RestoreReplay(const RunPlan& plan, const Path& path, int64_t rounds, Algorithm& algorithm) {
  if (!Replays(plan.config.algorithm()) || rounds == 0) return false;
  const absl::Status status =
      Exists(path) ? algorithm.LoadReplay(path, rounds) : absl::NotFoundError("there is none");
  if (status.ok()) return false;
  LogWarning("cannot use ", path.string(), ": ", status.message(),
             "; updates wait until the replay has ",
             plan.config.algorithm().replay().warmup_steps(), " steps again");
  return true;
}

// The checkpoint is safe by now, and without this a resume only refills the replay.
void SaveReplay(const RunPlan& plan, const Path& path, int64_t rounds, Algorithm& algorithm) {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);  // the disk may not have room for two
  if (!plan.config.algorithm().replay().save()) return;
  if (const absl::Status status = algorithm.SaveReplay(path, rounds); !status.ok())
    LogWarning(status.message(), "; a resume will refill the replay");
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

  } else if (plan.config.has_initial_weights()) {
    TROUPE_RETURN_IF_ERROR(
        algorithm.Initialize([&](Algorithm& fresh) { return WarmStart(plan, fresh); }));
  }
  TROUPE_RETURN_IF_ERROR(TrimCsv(directory.metrics(), progress.rounds));
  TROUPE_RETURN_IF_ERROR(TrimCsv(directory.episodes(), progress.rounds));
  // What the monitor has said is never taken back.
  for (const Path& path : {directory.alarms(), directory.changes()})
    TROUPE_RETURN_IF_ERROR(TrimCsv(path, INT64_MAX));
  if (const int last = StageOfWeights(plan.config, plan.total_rounds());
      last < plan.config.env().changes_size())
    LogWarning("the run ends before its change at step ",
               plan.config.env().changes(last).at_step());
  if (progress.rounds >= plan.total_rounds()) {
    LogInfo("this run has already finished; raise total_steps to train it further");
  } else {
    LogInfo(checkpoint
                ? absl::StrFormat("resuming from step %d, after %.2f s of training,",
                                  progress.rounds * plan.round_steps(), progress.wall_seconds)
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
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan, LoadStoredPlan(directory));
  TROUPE_ASSIGN_OR_RETURN(const Credentials credentials,
                          LoadCredentials(options.credentials, Role::kLearner));
  Metrics metrics({{"run", directory.name()}});
  LeagueAttachment league(plan, options, credentials);
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Algorithm> algorithm, league.MakeAlgorithm());
  TROUPE_ASSIGN_OR_RETURN(Progress progress, Restore(plan, directory, *algorithm));

  const int64_t restored_rounds = progress.rounds;
  const bool lost_replay = RestoreReplay(plan, directory.replay(), progress.rounds, *algorithm);

  const uint64_t incarnation = NewIncarnation();
  TROUPE_RETURN_IF_ERROR(league.Connect(progress, incarnation, metrics));

  Scoreboard scoreboard(plan, directory, progress, algorithm->device(), metrics);
  Saver saver(plan, directory, algorithm->device(), metrics);

  Rounds rounds(plan.config.rollout().envs(),
                {.quorum = options.quorum,
                 .gathering = options.supervised ? absl::ZeroDuration() : kGathering,
                 .by_speed = !options.supervised});
  Venue venue(plan, incarnation, rounds, metrics);
  venue.logs_faults = !options.supervised;
  Examiner examiner(plan, directory, *algorithm, progress, venue.evaluations, scoreboard, saver);
  TROUPE_RETURN_IF_ERROR(examiner.Rewind());
  std::optional<MonitorLink> monitor;
  if (!options.monitor_address.empty())
    monitor.emplace(plan, directory, options.monitor_address, credentials, incarnation,
                    progress.detectors, metrics);
  Responder responder(
      plan, directory, *algorithm, progress, saver, [&] { return examiner.Take(); }, lost_replay);
  LearnerService service(venue, scoreboard, [&](auto take) {
    const absl::Status status = saver.ReadRun(take);
    return status.ok() ? league.ReadPool(take) : status;
  });
  TROUPE_RETURN_IF_ERROR(metrics.Serve(options.metrics_address));
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<RpcServer> server,
                          RpcServer::Start(options.address, credentials, &service));
  AnnounceAddresses(server->address(), metrics.address());

  const auto stop = [&] { return StopRequested() || !venue.roster.CheckFaults().ok(); };
  // The first update is saved at once, so that a disk that cannot be written shows early.
  absl::Time next_save = absl::InfinitePast();
  absl::Time next_line = absl::InfinitePast();
  const auto after_update = [&](RoundResult result) {
    responder.Stamp(result.signals);
    scoreboard.Record(progress, result);
    venue.roster.NoteProgress();
    if (!options.supervised && absl::Now() >= next_line) {
      v1::GetStatusResponse status = scoreboard.Status();
      venue.roster.Describe(status);
      LogInfo(absl::StripLeadingAsciiWhitespace(DescribeProgress(status)));
      next_line = absl::Now() + absl::Seconds(10);
    }
    if (monitor) {
      // A change is saved at once, or a crash would have it found and answered twice.
      if (responder.Heed(monitor->TakeFindings())) next_save = absl::InfinitePast();
      monitor->Report(progress.rounds - 1, std::move(result.signals));
    }
    examiner.AfterUpdate(stop);
    if (absl::Now() < next_save) return;
    saver.Save(examiner.Take());
    next_save = absl::Now() + absl::Seconds(plan.config.checkpoint().interval_seconds());
  };

  Campaign* const campaign = league.campaign();
  TROUPE_ASSIGN_OR_RETURN(const bool open, campaign != nullptr ? campaign->Open(stop) : true);
  if (!open) return absl::OkStatus();
  absl::Status status =
      Trainer(plan, *algorithm, rounds, progress, campaign).Run(stop, after_update);
  if (absl::IsOutOfRange(status)) venue.non_finite.Increment();

  const bool evaluated = status.ok() && examiner.Finish(stop);
  if (status.ok() && monitor) {
    monitor->Close();
    responder.Heed(monitor->TakeFindings());
  }
  scoreboard.Flush();
  if (status.ok() && campaign != nullptr) {
    saver.Save(examiner.Take());  // as a league that is away is waited for
    campaign->Close(stop);
    league.FetchPool();
  }
  if (status.ok()) status = SaveAtLast(saver, examiner.Take());
  if (status.ok() && progress.rounds > restored_rounds)
    SaveReplay(plan, directory.replay(), progress.rounds, *algorithm);
  status.Update(venue.roster.CheckFaults());
  const bool finished = status.ok() && evaluated && progress.rounds >= plan.total_rounds();
  service.Dismiss(finished ? absl::OkStatus() : absl::UnavailableError("the learner has stopped"));
  if (options.supervised) return status;

  if (finished) LogInfo("finished: ", DescribeProgress(scoreboard.Status()));
  for (const absl::Time end = absl::Now() + kLingering; absl::Now() < end && !StopRequested();) {
    absl::SleepFor(absl::Milliseconds(50));
  }
  if (finished && monitor) monitor->SayFinished();
  if (finished) league.SayFinished();
  return status;
}

}  // namespace troupe
