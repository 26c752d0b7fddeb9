// Frames and decisions on the learner's device, as the networks read them.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "core/policy_mapping.h"
#include "core/table.h"
#include "learner/tensors/torch.h"
#include "play/run_plan.h"

namespace troupe {

// [row][width]. Starts the upload, and does not wait for it. On the CPU it shares the table's
// memory.
Tensor Upload(const Table& table, const Column& column, at::Device device);
std::vector<Tensor> Upload(const Table& table, at::Device device);

// The entries of dimension 1 at `places`, which ascend, less `offset`. Neighbours are taken as
// slices, so no list of indices has to reach the device.
Tensor SelectAgents(const Tensor& tensor, absl::Span<const int> places, int offset = 0);

// A tensor for each column of a table, or for some of its rows.
class TableTensors {
 public:
  // `plan` must outlive this. If `rows` is given, a column's are gathered when it is first read,
  // and the object is then for one thread.
  TableTensors(const RunPlan& plan, std::vector<Tensor> columns, Tensor rows = {});

  const Tensor& rows() const { return rows_; }
  const Tensor& column(int place) const;

 protected:
  // From a column of [row][member * feature] to [row * agents + agent id][feature].
  Tensor Members(int place, const PolicySpec& policy) const;

  const RunPlan& plan_;

 private:
  std::vector<Tensor> columns_;
  Tensor rows_;
  mutable std::vector<Tensor> gathered_;
};

// What concerns one policy's agents is [row * agents + agent id][feature].
class FrameTensors : public TableTensors {
 public:
  using TableTensors::TableTensors;

  // Bytes: [row][agent].
  const Tensor& active() const;
  // What a centralized network reads, as [row][feature]: the state, or else all observations. With
  // `grids_first`, grids that are to be convolved come before the rest of those.
  Tensor Global(bool grids_first = true) const;

  // `shared` is [row][feature], and may be undefined. It goes after each observation, and before
  // the agent id.
  Tensor Observations(const PolicySpec& policy, bool agent_id, const Tensor& shared = {}) const;
  // What the policy's network reads.
  Tensor Inputs(const PolicySpec& policy) const {
    return Observations(policy, plan_.config.model().agent_id());
  }
  Tensor ActionMasks(const PolicySpec& policy) const;  // undefined unless the group is masked
};

class DecisionTensors : public TableTensors {
 public:
  using TableTensors::TableTensors;

  Tensor Actions(const PolicySpec& policy) const;
  Tensor LogProbs(const PolicySpec& policy) const;
  Tensor Memories(const PolicySpec& policy) const;  // undefined unless policies are recurrent

  // Everyone's actions, as float32 [row][policy][agent id][output]: each discrete part one-hot, and
  // zeros for those who were not `active`.
  Tensor JointActions(const Tensor& active) const;
};

}  // namespace troupe
