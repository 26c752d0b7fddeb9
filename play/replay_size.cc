#include "play/replay_size.h"

#include <algorithm>
#include <cmath>

#include "core/setting_error.h"
#include "core/trajectory.h"

namespace troupe {

ReplaySize SizeOfReplay(const RunPlan& plan) {
  constexpr int64_t kLinkBytes = 9;  // for each agent: a kind, a reward and a next row
  constexpr int64_t kPriorityBytes = 2 * sizeof(double);
  const v1::ReplayConfig& config = plan.config.algorithm().replay();
  const int64_t row_bytes = Frames(plan.env).row_bytes() + Decisions(plan.env).row_bytes() +
                            kLinkBytes * plan.env.agent_count() +
                            (config.prioritized() ? kPriorityBytes : 0);
  return {std::min<int64_t>(config.steps(), (int64_t{config.megabytes()} << 20) / row_bytes),
          row_bytes};
}

absl::Status CheckReplay(const RunPlan& plan) {
  const v1::AlgorithmConfig& algorithm = plan.config.algorithm();
  const v1::ReplayConfig& replay = algorithm.replay();
  const auto [rows, row_bytes] = SizeOfReplay(plan);
  const std::string bound =
      rows == replay.steps() ? "algorithm.replay.steps" : "algorithm.replay.megabytes";
  // Any step may bring a final frame with it, and each slot has a frame to bootstrap from.
  const int64_t slots = plan.config.rollout().envs();
  if (const int64_t least = 2 * (plan.round_steps() + slots); rows < least) {
    return SettingError(bound, "the replay holds ", rows, " steps of ", row_bytes,
                        " bytes, and rounds need ", least, "; raise ", bound,
                        ", or lower rollout.envs or rollout.length");
  }
  if (const int64_t most = rows / 2 - slots; replay.warmup_steps() > most) {
    return SettingError("algorithm.replay.warmup_steps", "the replay holds ", rows, " steps of ",
                        row_bytes, " bytes, and may warm up on ", most,
                        " at most; lower algorithm.replay.warmup_steps, or raise ", bound);
  }
  constexpr double kMostDrawn = 1 << 27;
  const v1::ModelConfig& model = plan.config.model();
  const double drawn =
      std::ceil(algorithm.updates_per_step() * static_cast<double>(plan.round_steps())) *
      algorithm.batch_size() * (model.recurrent() ? model.chunk_length() : 1) *
      plan.env.agent_count();
  if (drawn > kMostDrawn) {
    return SettingError(
        "algorithm.updates_per_step", "a round's updates would draw ", drawn,
        " decisions, and the limit is ", kMostDrawn,
        "; lower algorithm.updates_per_step, algorithm.batch_size or rollout.length");
  }
  return absl::OkStatus();
}

}  // namespace troupe
