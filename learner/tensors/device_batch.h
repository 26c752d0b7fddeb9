// A batch as tensors on the learner's device.
#pragma once

#include <cstdint>
#include <vector>

#include "core/policy_mapping.h"
#include "core/spaces.h"
#include "learner/tensors/torch.h"
#include "learner/transitions.h"

namespace troupe {

// Transitions, as float32 [row][agent] but for the last.
struct LinkTensors {
  Tensor closed;      // 1 where a transition starts
  Tensor bootstraps;  // 1 where more could have been earned after it
  Tensor continues;   // 1 where the agent's next transition follows on
  Tensor reward;
  Tensor next_frame;  // int64
};

// Observations have a row for each frame, and everything else one for each step of each slot. The
// frames of those steps come first. On the CPU the tensors share the batch's memory.
class DeviceBatch {
 public:
  // Starts the uploads, and does not wait for them. `spec` must outlive this.
  DeviceBatch(const EnvSpec& spec, const Batch& batch, at::Device device);

  int64_t slots() const { return slots_; }
  const LinkTensors& links() const { return links_; }

  // [frame][feature]
  const Tensor& state() const { return state_; }
  Tensor Active() const { return active_; }  // bytes
  // With `grids_first`, the one group's grids all come before the rest of its observations.
  Tensor AllObservations(bool grids_first) const;

  // Of one policy's agents, as [row or frame * agents + agent id][feature].
  // `shared` is [frame][feature], and may be undefined. It goes after each observation, and before
  // the agent id.
  Tensor Observations(const PolicySpec& policy, bool agent_id, const Tensor& shared = {}) const;
  Tensor ActionMasks(const PolicySpec& policy) const;  // undefined unless the group is masked
  Tensor Actions(const PolicySpec& policy) const;
  Tensor LogProbs(const PolicySpec& policy) const;
  Tensor Memories(const PolicySpec& policy) const;  // undefined unless policies are recurrent

 private:
  struct Group {
    Tensor observations;
    Tensor action_masks;
    Tensor actions;
    Tensor log_probs;
    Tensor memories;
  };

  // From [row][member * feature] to [row * agents + agent id][feature].
  Tensor Members(const Tensor& column, const PolicySpec& policy) const;

  const EnvSpec& spec_;
  int64_t slots_;
  Tensor state_;
  Tensor active_;
  std::vector<Group> groups_;
  LinkTensors links_;
};

// The entries of dimension 1 at `places`, which ascend, less `offset`. Neighbours are taken as
// slices, so no list of indices has to reach the device.
Tensor SelectAgents(const Tensor& tensor, absl::Span<const int> places, int offset = 0);

}  // namespace troupe
