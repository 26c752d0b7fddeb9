// What some slots saw and did in one round, or in a stretch of one.
//
// A row is one slot at one step, and holds all of a group's agents side by side. Rows are ordered
// by step and then by lane, a slot's place in the trajectory.
#pragma once

#include <compare>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "absl/types/span.h"
#include "core/spaces.h"
#include "core/table.h"

namespace troupe {

// What there is to see before a step.
class Frames : public Table {
 public:
  // Places among the columns.
  static constexpr int kActive = 0;
  static constexpr int kState = 1;
  static constexpr int ObservationOf(int group) { return 2 + 2 * group; }
  static constexpr int MaskOf(int group) { return 3 + 2 * group; }

  // In `active`, set by the learner: a league's opponent acts, and only critics learn from that.
  static constexpr uint8_t kFrozen = 2;

  explicit Frames(const EnvSpec& spec,
                  std::pmr::memory_resource* memory = std::pmr::get_default_resource());

  // uint8 [agent]: 1 for those who act now. That covers turns, deaths and late arrivals.
  Column& active() { return columns_[kActive]; }
  const Column& active() const { return columns_[kActive]; }
  // float or uint8 [state]
  Column& state() { return columns_[kState]; }
  const Column& state() const { return columns_[kState]; }
  // float or uint8 [member][observation]
  Column& observation(int group) { return columns_[ObservationOf(group)]; }
  const Column& observation(int group) const { return columns_[ObservationOf(group)]; }
  // uint8 [member][logit]: 1 for a legal action. Empty unless the group is masked.
  Column& action_mask(int group) { return columns_[MaskOf(group)]; }
  const Column& action_mask(int group) const { return columns_[MaskOf(group)]; }
};

// What the agents chose. Zeros for those who were not active.
class Decisions : public Table {
 public:
  // Places among the columns.
  static constexpr int ActionOf(int group) { return 3 * group; }
  static constexpr int LogProbOf(int group) { return 3 * group + 1; }
  static constexpr int MemoryOf(int group) { return 3 * group + 2; }

  explicit Decisions(const EnvSpec& spec,
                     std::pmr::memory_resource* memory = std::pmr::get_default_resource());

  // int32 or float [member][action]. A trajectory holds a continuous action as it was sampled,
  // before it was fitted to the environment's bounds.
  Column& action(int group) { return columns_[ActionOf(group)]; }
  const Column& action(int group) const { return columns_[ActionOf(group)]; }
  // float [member][head], under the policy that acted.
  Column& log_prob(int group) { return columns_[LogProbOf(group)]; }
  const Column& log_prob(int group) const { return columns_[LogProbOf(group)]; }
  // float [member][memory_size]: the policy's recurrent state before it decided.
  Column& memory(int group) { return columns_[MemoryOf(group)]; }
  const Column& memory(int group) const { return columns_[MemoryOf(group)]; }
};

enum class Ending : uint8_t {
  kNone,
  kTerminated,  // the game is over, and nothing more can be earned
  kTruncated,   // play was cut off, as by a time limit
  kAbandoned,   // the simulator was lost: truncated for learning, and in no score
};

// What came of a step.
class Outcomes : public Table {
 public:
  explicit Outcomes(const EnvSpec& spec);

  // float [agent]. An agent may be rewarded on a step in which it did not act.
  Column& reward() { return columns_[0]; }
  const Column& reward() const { return columns_[0]; }
  // Ending [agent]: for one whose last step this was, whether or not the episode goes on. If it
  // was truncated, the next frame has its final observation.
  Column& exits() { return columns_[1]; }
  const Column& exits() const { return columns_[1]; }
  // One Ending, for the whole episode.
  Column& ending() { return columns_[2]; }
  const Column& ending() const { return columns_[2]; }
  // float [agent]: its reward had it alone taken its default action, at the latest decision that
  // bears on that reward. Empty unless the run records it.
  Column& default_reward() { return columns_[3]; }
  const Column& default_reward() const { return columns_[3]; }
};

// A row for each episode that ended.
class Episodes : public Table {
 public:
  explicit Episodes(const EnvSpec& spec);

  // float [agent]: the undiscounted sum of rewards.
  Column& returns() { return columns_[0]; }
  const Column& returns() const { return columns_[0]; }
  // One float: env steps.
  Column& length() { return columns_[1]; }
  const Column& length() const { return columns_[1]; }
  // float [metric]
  Column& metrics() { return columns_[2]; }
  const Column& metrics() const { return columns_[2]; }
};

// A row for each lane.
class Lanes : public Table {
 public:
  Lanes();

  // One uint8: 1 when the slot began this round from a reset, abandoning any earlier episode.
  Column& restarted() { return columns_[0]; }
  const Column& restarted() const { return columns_[0]; }
};

struct Moment {
  int step = 0;
  int lane = 0;

  auto operator<=>(const Moment&) const = default;
};

struct Trajectory {
  // `memory` holds the tables that a learner uploads: frames and decisions.
  explicit Trajectory(const EnvSpec& spec,
                      std::pmr::memory_resource* memory = std::pmr::get_default_resource());

  // Sizes the tables, and forgets all episodes. The other rows are left for the caller to fill.
  void Reshape(int step_count, absl::Span<const int> slot_list);

  // Puts steps of zeros before the others.
  void PrependSteps(int count);

  // Lists `endings` from `outcomes`, and sizes `finals` and `episodes` to match.
  void IndexEndings();
  // Leaves in `episodes` only those that were played out, which then no longer match `endings`.
  void DropAbandonedEpisodes();
  // Which of `endings` a moment is.
  int64_t EpisodeAt(Moment moment) const;

  int lane_count() const { return static_cast<int>(slots.size()); }
  int64_t row(int step, int lane) const { return int64_t{step} * lane_count() + lane; }
  Ending ending(int step, int lane) const {
    return *outcomes.ending().Row<Ending>(row(step, lane));
  }

  // Bytes that one step of one lane takes, apart from the end of an episode.
  int64_t LaneStepBytes() const;

  int first_step = 0;  // within the round; every other step here counts from it
  int steps = 0;
  std::vector<int> slots;  // of each lane
  Lanes lanes;
  Frames frames;        // steps + 1, to bootstrap from; a decoded stretch leaves that to the next
  Decisions decisions;  // steps
  Outcomes outcomes;    // steps
  // When episodes ended, in order. The frame that follows in `frames` belongs to the next episode;
  // `finals` has the one that the episode ended on.
  std::vector<Moment> endings;
  Frames finals;
  Episodes episodes;
};

}  // namespace troupe
