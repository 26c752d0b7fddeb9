#include "learner/saver.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "core/log.h"
#include "core/settings.h"
#include "core/sha256.h"
#include "core/status.h"
#include "play/scores_json.h"

namespace troupe {

Saver::Saver(const RunPlan& plan, RunDirectory directory, std::string device, Metrics& metrics)
    : plan_(plan),
      directory_(std::move(directory)),
      device_(std::move(device)),
      saved_(metrics.Counter("learner_checkpoints_total", "Checkpoints written.")),
      failed_(metrics.Counter("learner_checkpoint_failures_total",
                              "Checkpoints that could not be written.")),
      mailbox_(1, [this](const Snapshot& snapshot) {
        if (const absl::Status status = Write(snapshot); !status.ok()) {
          LogWarning(status.message(), "; training goes on, and will try again");
        }
      }) {}

absl::Status Saver::SaveAndWait(const Snapshot& snapshot) {
  mailbox_.Drain();
  return Write(snapshot);
}

absl::Status Saver::ReadRun(absl::FunctionRef<bool(const Path&, std::string_view)> take) const {
  // A file that is open stays as it was when a later save replaces it.
  std::vector<std::pair<Path, File>> files;
  {
    const std::scoped_lock lock(files_);
    const std::vector<Path> checkpoints = directory_.ListCheckpoints();
    if (checkpoints.empty() || !Exists(directory_.summary()))
      return absl::UnavailableError("the run has no checkpoint yet");
    for (const Path& path :
         {directory_.marker(), directory_.config(), directory_.env_spec(), checkpoints.front(),
          directory_.weights(), directory_.summary(), directory_.metrics(), directory_.alarms()}) {
      if (!Exists(path)) continue;
      TROUPE_ASSIGN_OR_RETURN(File file, File::Open(path, O_RDONLY));
      files.emplace_back(path.lexically_relative(directory_.root()), std::move(file));
    }
  }
  std::string part(size_t{1} << 20, '\0');
  for (const auto& [path, file] : files) {
    for (ssize_t size = 0; (size = read(file.descriptor(), part.data(), part.size())) != 0;) {
      if (size < 0) return absl::ErrnoToStatus(errno, "cannot read " + path.string());
      if (!take(path, std::string_view(part).substr(0, size))) return absl::CancelledError();
    }
  }
  return absl::OkStatus();
}

absl::Status Saver::Write(const Snapshot& snapshot) {
  const std::scoped_lock lock(files_);
  absl::Status status = WriteFiles(snapshot);
  (status.ok() ? saved_ : failed_).Increment();
  return status;
}

absl::Status Saver::WriteFiles(const Snapshot& snapshot) const {
  const Progress& progress = snapshot.checkpoint.progress;
  const std::string weights = EncodeWeights(snapshot.policies);
  const int64_t env_steps = progress.rounds * plan_.round_steps();
  Json summary = {{"env", plan_.env.name},
                  {"algorithm", SettingsToJson(plan_.config.algorithm())["name"]},
                  {"seed", plan_.config.seed()},
                  {"device", device_},
                  {"finished", progress.rounds >= plan_.total_rounds()},
                  {"env_steps", env_steps},
                  {"episodes", progress.episodes},
                  {"wall_seconds", progress.wall_seconds},
                  {"steps_per_second",
                   env_steps > 0 ? static_cast<double>(env_steps) / progress.wall_seconds : 0}};
  summary.update(ToJson(Score(plan_.env, plan_.policies, progress.recent)));
  summary["weights_sha256"] = Sha256(weights);

  TROUPE_RETURN_IF_ERROR(
      WriteCheckpoint(directory_, snapshot.checkpoint, plan_.config.checkpoint().keep()));
  TROUPE_RETURN_IF_ERROR(ReplaceFile(directory_.weights(), weights));
  return ReplaceFile(directory_.summary(), ToText(summary, 2) + "\n");
}

}  // namespace troupe
