// Plays policies in an environment, a round at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/random.h"
#include "core/trajectory.h"
#include "envs/environment.h"
#include "play/decider.h"
#include "play/policy.h"

namespace troupe {

// What a slot plays depends only on the seed, the slot's number, the step and the weights: never on
// which other slots are beside it.
class Rollout {
 public:
  Rollout(std::unique_ptr<Environment> env, uint64_t seed, int length,
          Choice choice = Choice::kSampled);

  const EnvSpec& spec() const { return env_->spec(); }

  // Plays one round into `trajectory`, resetting each episode that ends. If this round follows the
  // last one played, the slots at the start of the list that are the same carry on with their
  // episodes. All others restart. Returns kCancelled if `abandon`, asked before each step, says so.
  absl::Status Play(
      int64_t round, absl::Span<const int> slots, const LineUp& line_up, Trajectory& trajectory,
      absl::FunctionRef<bool()> abandon = [] { return false; });

 private:
  absl::Status Begin(int64_t round, Trajectory& trajectory);
  // Adds a step's rewards to the running returns, and replaces the episodes that it ended.
  absl::Status Settle(int64_t round, int step, Trajectory& trajectory);
  // The episode whose first frame is the run's `time`th, counted in steps of one slot.
  EpisodeStart StartOf(int lane, int64_t time) const;

  std::unique_ptr<Environment> env_;
  uint64_t seed_;
  int length_;
  Decider decider_;

  // Where the last round left off. A row for each lane.
  int64_t next_round_ = -1;
  std::vector<int> slots_;
  Frames frames_;
  std::vector<double> returns_;  // [lane][agent]
  std::vector<int64_t> lengths_;

  // Kept between steps so that none allocates.
  Decisions bounded_;
  std::vector<RandomStream> slot_noise_;
  std::vector<RandomStream> step_noise_;
  std::vector<EpisodeStart> starts_;
};

}  // namespace troupe
