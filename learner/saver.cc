#include "learner/saver.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/league_settings.h"
#include "core/log.h"
#include "core/settings.h"
#include "core/sha256.h"
#include "core/standings.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/exploitability.h"
#include "play/scores_json.h"
#include "play/stages.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

constexpr size_t kMaxWaitingGifs = 16;
constexpr size_t kMaxUnwritten = 4;
// Their files are all open at once.
constexpr size_t kMaxPulledChanges = 64;

void WarnIfFailed(const absl::Status& status, std::string_view outlook) {
  if (!status.ok()) LogWarning(status.message(), "; ", outlook);
}

// Those that a later save replaces, or removes.
std::vector<Path> SavedFiles(const RunDirectory& directory) {
  const std::vector<Path> checkpoints = directory.ListCheckpoints();
  if (checkpoints.empty() || !Exists(directory.summary())) return {};
  return {directory.marker(),  directory.config(),  directory.env_spec(), checkpoints.front(),
          directory.weights(), directory.summary(), directory.standings()};
}

// Those that only grow.
std::vector<Path> Logs(const RunDirectory& directory) {
  std::vector<Path> paths = {directory.metrics(), directory.evaluations(), directory.alarms(),
                             directory.changes(), directory.episodes()};
  std::error_code missing;
  for (const Path& folder : {directory.root(), directory.gifs()}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
      const std::string name = entry.path().filename();
      if (name.starts_with(RunDirectory::kEventsPrefix) || name.ends_with(".gif"))
        paths.push_back(entry.path());
    }
  }
  return paths;
}

// Null if it cannot be worked out.
Json ExploitabilityOf(const Snapshot& snapshot, const RunPlan& plan) {
  const MadeEnvironment env = MakeEnvironment(
      AtStage(plan.config.env(), StageOfWeights(plan.config, snapshot.checkpoint.progress.rounds)));
  const absl::StatusOr<GameTree> tree = env.ok() ? (*env)->Tree() : env.status();
  if (!tree.ok()) return {};
  const std::optional<RealizationPlan> play =
      Realize(*tree, RepertoireOf(plan.env, snapshot.policies));
  return play ? Json(Exploitability(*tree, *play)) : Json();
}

}  // namespace

Saver::Saver(const RunPlan& plan, RunDirectory directory, std::string device, Metrics& metrics)
    : plan_(plan),
      directory_(std::move(directory)),
      device_(std::move(device)),
      saved_(metrics.Counter("learner_checkpoints_total", "Checkpoints written.")),
      failed_(metrics.Counter("learner_checkpoint_failures_total",
                              "Checkpoints that could not be written.")),
      mailbox_(1,
               [this](const Snapshot& snapshot) {
                 WarnIfFailed(Write(snapshot), "training goes on, and will try again");
               }),
      best_mailbox_(
          1, [this](Snapshot snapshot) { SetAside(directory_.best(), std::move(snapshot)); }),
      change_mailbox_(kMaxUnwritten,
                      [this](Snapshot snapshot) {
                        const RunDirectory folder = BeforeChange(snapshot);
                        SetAside(folder, std::move(snapshot));
                      }),
      gif_mailbox_(kMaxWaitingGifs, [this](const std::pair<int64_t, std::string>& gif) {
        WarnIfFailed(WriteGif(gif.first, gif.second), "this GIF is lost");
      }) {}

RunDirectory Saver::SaveBeforeChange(Snapshot snapshot) {
  RunDirectory folder = BeforeChange(snapshot);
  change_mailbox_.Post(std::move(snapshot));
  return folder;
}

absl::Status Saver::SaveAndWait(const Snapshot& snapshot) {
  mailbox_.Drain();
  best_mailbox_.Drain();
  change_mailbox_.Drain();
  gif_mailbox_.Drain();
  return Write(snapshot);
}

absl::Status Saver::ReadRun(absl::FunctionRef<bool(const Path&, std::string_view)> take) const {
  // A file that is open stays as it was when a later save replaces it.
  std::vector<std::pair<Path, File>> files;
  {
    const std::scoped_lock lock(files_);
    std::vector<Path> paths = SavedFiles(directory_);
    if (paths.empty()) return absl::UnavailableError("the run has no checkpoint yet");
    std::vector<Path> folders = directory_.ListBeforeChanges();
    folders.resize(std::min(folders.size(), kMaxPulledChanges));
    folders.push_back(directory_.best().root());
    for (const Path& folder : folders)
      std::ranges::copy(SavedFiles(RunDirectory(folder)), std::back_inserter(paths));
    for (const Path& path : paths) {
      if (!Exists(path)) continue;
      TROUPE_ASSIGN_OR_RETURN(File file, File::Open(path, O_RDONLY));
      files.emplace_back(path, std::move(file));
    }
  }
  const auto send = [&](const Path& path, const File& file) {
    return ReadInParts(file, path, [&](std::string_view part) {
      return take(path.lexically_relative(directory_.root()), part);
    });
  };
  for (const auto& [path, file] : files) TROUPE_RETURN_IF_ERROR(send(path, file));
  for (const Path& path : Logs(directory_)) {
    if (!Exists(path)) continue;
    TROUPE_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
    TROUPE_RETURN_IF_ERROR(send(path, file));
  }
  return absl::OkStatus();
}

absl::Status Saver::Write(const Snapshot& snapshot) {
  const std::scoped_lock lock(files_);
  absl::Status status = WriteFiles(snapshot, directory_, plan_.config.checkpoint().keep());
  status.Update(WriteUnwritten());
  (status.ok() ? saved_ : failed_).Increment();
  return status;
}

RunDirectory Saver::BeforeChange(const Snapshot& snapshot) const {
  return directory_.before_change(snapshot.checkpoint.progress.rounds * plan_.round_steps());
}

void Saver::SetAside(const RunDirectory& directory, Snapshot snapshot) {
  const std::scoped_lock lock(files_);
  unwritten_.insert_or_assign(directory.root(), std::move(snapshot));
  // The first is of the earliest change, and the best comes last.
  if (unwritten_.size() > kMaxUnwritten) unwritten_.erase(std::next(unwritten_.begin()));
  WarnIfFailed(WriteUnwritten(), "training goes on, and will try again");
}

absl::Status Saver::WriteUnwritten() {
  for (; !unwritten_.empty(); unwritten_.erase(unwritten_.begin())) {
    const auto& [folder, snapshot] = *unwritten_.begin();
    TROUPE_RETURN_IF_ERROR(WriteAside(RunDirectory(folder), snapshot));
    if (folder == directory_.best().root()) continue;
    const std::vector<Path> kept = directory_.ListBeforeChanges();
    std::error_code ignored;  // one that stays costs only space
    for (size_t i = plan_.config.monitor().keep(); i < kept.size(); ++i)
      std::filesystem::remove_all(kept[i], ignored);
  }
  return absl::OkStatus();
}

absl::Status Saver::WriteAside(const RunDirectory& directory, const Snapshot& snapshot) const {
  TROUPE_ASSIGN_OR_RETURN(const File owner, directory.Claim(absl::ZeroDuration()));
  TROUPE_RETURN_IF_ERROR(StorePlan(plan_, directory));
  TROUPE_RETURN_IF_ERROR(WriteFiles(snapshot, directory, /*keep=*/INT32_MAX));
  // After a crash has set the run back, the better one may be of an earlier round.
  std::error_code ignored;
  for (const Path& path : directory.ListCheckpoints()) {
    if (path != directory.checkpoint(snapshot.checkpoint.progress.rounds))
      std::filesystem::remove(path, ignored);
  }
  return absl::OkStatus();
}

absl::Status Saver::WriteGif(int64_t env_steps, const std::string& gif) const {
  TROUPE_RETURN_IF_ERROR(MakeDirectories(directory_.gifs()));
  return ReplaceFile(directory_.gifs() / absl::StrFormat("step-%012d.gif", env_steps), gif);
}

absl::Status Saver::WriteFiles(const Snapshot& snapshot, const RunDirectory& directory,
                               int keep) const {
  const Progress& progress = snapshot.checkpoint.progress;
  const std::string weights = EncodeWeights(snapshot.policies);
  const int64_t env_steps = progress.rounds * plan_.round_steps();
  const bool awaits_evaluation =
      plan_.config.evaluation().interval_steps() > 0 &&
      (snapshot.evaluation.is_null() || snapshot.evaluation["env_steps"] != env_steps);
  Json summary = {{"env", plan_.env.name},
                  {"algorithm", SettingsToJson(plan_.config.algorithm())["name"]},
                  {"seed", plan_.config.seed()},
                  {"device", device_},
                  {"finished", progress.rounds >= plan_.total_rounds() && !awaits_evaluation},
                  {"env_steps", env_steps},
                  {"episodes", progress.episodes},
                  {"wall_seconds", progress.wall_seconds},
                  {"steps_per_second",
                   env_steps > 0 ? static_cast<double>(env_steps) / progress.wall_seconds : 0}};
  summary.update(ToJson(Score(plan_.env, plan_.policies, progress.recent)));
  if (!snapshot.evaluation.is_null()) summary["evaluation"] = snapshot.evaluation;
  // The pool belongs to the run itself, and not to the folders within it.
  const bool has_pool = !progress.pool.empty() && directory.root() == directory_.root();
  Json standings = has_pool && progress.standings != nullptr ? StandingsToJson(*progress.standings)
                                                             : Json::object();
  if (has_pool) summary["pool_size"] = standings.value("pool_size", 0);
  if (plan_.env.Has(Ability::kGameTree) && plan_.env.opposed) {
    summary["exploitability"] = has_pool && YieldsMixture(plan_.config.league())
                                    ? standings.value("exploitability", Json())
                                    : ExploitabilityOf(snapshot, plan_);
  }
  summary["weights_sha256"] = Sha256(weights);

  TROUPE_RETURN_IF_ERROR(WriteCheckpoint(directory, snapshot.checkpoint, keep));
  standings["pool"] = progress.pool;
  if (has_pool)
    TROUPE_RETURN_IF_ERROR(ReplaceFile(directory.standings(), ToText(standings) + "\n"));
  TROUPE_RETURN_IF_ERROR(ReplaceFile(directory.weights(), weights));
  return ReplaceFile(directory.summary(), ToText(summary, 2) + "\n");
}

}  // namespace troupe
