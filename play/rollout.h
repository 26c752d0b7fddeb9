// Plays policies in an environment, a round at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/random.h"
#include "core/trajectory.h"
#include "envs/environment.h"
#include "play/decider.h"
#include "play/policy.h"

namespace troupe {

// Lets a round be handed over while it is being played, and so while its data is in cache.
struct Streaming {
  int stretch = std::numeric_limits<int>::max();  // steps
  // Gets each stretch. An error ends the round.
  std::function<absl::Status(const Trajectory&)> take;
  // Asked before each step. Ends the round with kCancelled.
  std::function<bool()> abandon;
  // Shown the environment after each step, and after any resets. An error ends the round.
  std::function<absl::Status(Environment&)> watch;
};

// What a slot plays depends only on the seed, the slot's number, the step and the weights: never on
// which other slots are beside it.
class Rollout {
 public:
  Rollout(std::unique_ptr<Environment> env, uint64_t seed, int length, Recording recording = {},
          Choice choice = Choice::kSampled);

  const EnvSpec& spec() const { return spec_; }

  // Truncates every episode that gets this long.
  void LimitEpisodes(int64_t steps) { episode_limit_ = steps; }

  // Plays one round into `trajectory`, which is left with the last stretch, and resets each episode
  // that ends. If this round follows the last one played, the slots at the start of the list that
  // are the same carry on with their episodes. All others restart.
  absl::Status Play(int64_t round, absl::Span<const int> slots, const Programme& programme,
                    Trajectory& trajectory, const Streaming& streaming = {});

 private:
  absl::Status Begin(int64_t round, absl::Span<const int> slots, Lanes& table);
  // `time` counts one slot's steps since the start of the run.
  absl::Status Step(int64_t time, int step, const Programme& programme, Trajectory& trajectory,
                    const Streaming& streaming);
  // Adds a step's rewards to the running returns, and lists the next episodes of those it ended.
  void Settle(int64_t time, int step, Trajectory& trajectory);
  // Begins the episodes in starts_.
  absl::Status Reset(Rows<Frames> frames, const Programme& programme, const Streaming& streaming);
  // Zeroes what the agents who have left see, from the frames that follow `step`.
  void MaskDeaths(int step, Trajectory& trajectory);
  // Lists the episode whose first frame is at `time` in starts_, and clears the lane for it.
  void Restart(int lane, int64_t time);

  std::unique_ptr<Environment> env_;
  EnvSpec spec_;
  uint64_t seed_;
  int length_;
  int64_t episode_limit_ = std::numeric_limits<int64_t>::max();
  Decider decider_;

  // Where the last stretch left off. A row for each lane.
  int64_t next_round_ = -1;
  std::vector<int> slots_;
  Frames frames_;
  std::vector<double> returns_;  // [lane][agent]
  std::vector<int64_t> lengths_;
  std::vector<uint8_t> gone_;  // [lane][agent]: it has left the episode, and not come back

  // Kept between steps so that none allocates.
  Decisions bounded_;
  std::vector<RandomStream> slot_noise_;
  std::vector<RandomStream> step_noise_;
  std::vector<EpisodeStart> starts_;
};

}  // namespace troupe
