// Plays whole episodes, to score a line-up.
#pragma once

#include <functional>
#include <limits>
#include <memory>

#include "absl/status/statusor.h"
#include "play/rollout.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// Each slot plays a fixed share of the episodes. Taking the first ones to finish would favour short
// episodes.
struct Evaluation {
  int episodes = 1000;
  uint64_t seed = 1;  // its episodes are not those that training with this seed played
  Choice choice = Choice::kSampled;
  int most_slots = 64;
  int max_episode_steps = std::numeric_limits<int>::max();

  // That a run makes of itself as it trains.
  static Evaluation Periodic(const v1::Config& config);
  // Keeps to as many of the user's own simulators as their run had.
  void FitTo(const v1::Config& config);

  int slots() const { return std::min(episodes, most_slots); }
  // Episodes are numbered slot after slot. `slot` may be slots().
  int FirstEpisode(int slot) const {
    return episodes / slots() * slot + std::min(slot, episodes % slots());
  }
};

// Plays one step in each round. A seed and a slot give the same episodes, whether to score or to
// film.
Rollout EvaluationRollout(std::unique_ptr<Environment> env, uint64_t seed, Choice choice);

// Slots may be shared out among any number of these, with the same results.
class Evaluator {
 public:
  Evaluator(std::unique_ptr<Environment> env, const Evaluation& evaluation);

  // The episodes of `count` slots from `first`. `abandon` is as in Streaming.
  absl::StatusOr<Episodes> Play(const Programme& programme, int first, int count,
                                const std::function<bool()>& abandon = {});

 private:
  Evaluation evaluation_;
  Rollout rollout_;
};

absl::StatusOr<Episodes> Evaluate(std::unique_ptr<Environment> env, const Programme& programme,
                                  const Evaluation& evaluation);

}  // namespace troupe
