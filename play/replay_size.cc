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
  const v1::ModelConfig& model = plan.config.model();
  constexpr double kMostMinibatchBytes = int64_t{2} << 30;
  if (const double bytes = 1.0 * static_cast<double>(row_bytes) * algorithm.batch_size() *
                           (model.recurrent() ? model.chunk_length() + algorithm.n_step() : 1);
      bytes > kMostMinibatchBytes) {
    return SettingError("algorithm.batch_size", "a minibatch would take ",
                        std::llround(bytes) >> 20, " MiB, and the limit is ",
                        std::llround(kMostMinibatchBytes) >> 20, "; lower algorithm.batch_size");
  }

  return absl::OkStatus();
}

}  // namespace troupe
