#include "learner/saver.h"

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
          failed_.Increment();
          LogWarning(status.message(), "; training goes on, and will try again");
        }
      }) {}

absl::Status Saver::SaveAndWait(const Snapshot& snapshot) {
  mailbox_.Drain();
  return Write(snapshot);
}

absl::Status Saver::Write(const Snapshot& snapshot) {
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
  TROUPE_RETURN_IF_ERROR(ReplaceFile(directory_.summary(), ToText(summary, 2) + "\n"));
  saved_.Increment();
  return absl::OkStatus();
}

}  // namespace troupe
