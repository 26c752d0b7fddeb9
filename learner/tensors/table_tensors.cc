#include "learner/tensors/table_tensors.h"

#include <utility>

#include "core/trajectory.h"
#include "play/architecture.h"

namespace troupe {

Tensor Upload(const Table& table, const Column& column, at::Device device) {
  at::ScalarType type = at::kFloat;
  if (column.spec().dtype == Dtype::kInt32) type = at::kInt;
  if (column.spec().dtype == Dtype::kUint8) type = at::kByte;
  // LibTorch has no read-only tensors. Nothing writes to these.
  void* data = const_cast<std::byte*>(column.bytes().data());
  return at::from_blob(data, {table.rows(), column.spec().width}, type)
      .to(device, /*non_blocking=*/true);
}

std::vector<Tensor> Upload(const Table& table, at::Device device) {
  std::vector<Tensor> columns;
  for (const Column& column : table.columns()) columns.push_back(Upload(table, column, device));
  return columns;
}

Tensor SelectAgents(const Tensor& tensor, absl::Span<const int> places, int offset) {
  if (std::ssize(places) == tensor.size(1)) return tensor;
  std::vector<Tensor> runs;
  for (size_t first = 0, end = 1; first < places.size(); first = end++) {
    while (end < places.size() && places[end] == places[end - 1] + 1) ++end;
    runs.push_back(tensor.narrow(1, places[first] - offset, static_cast<int64_t>(end - first)));
  }
  return Join(runs, 1);
}

TableTensors::TableTensors(const RunPlan& plan, std::vector<Tensor> columns, Tensor rows)
    : plan_(plan),
      columns_(std::move(columns)),
      rows_(std::move(rows)),
      gathered_(columns_.size()) {}

const Tensor& TableTensors::column(int place) const {
  if (!rows_.defined()) return columns_[place];
  if (!gathered_[place].defined()) gathered_[place] = columns_[place].index_select(0, rows_);
  return gathered_[place];
}

Tensor TableTensors::Members(int place, const PolicySpec& policy) const {
  const Tensor by_member = column(place).unflatten(1, {plan_.env.groups[policy.group].size(), -1});
  return SelectAgents(by_member, policy.agents, plan_.env.first_agent(policy.group))
      .flatten(0, 1)
      .contiguous();
}

const Tensor& FrameTensors::active() const { return column(Frames::kActive); }

Tensor FrameTensors::Global(bool grids_first) const {
  if (ViewOfCritics(plan_).state) return column(Frames::kState);
  if (const ObservationSpace& space = plan_.env.groups[0].observation;
      grids_first && CriticInput(plan_, nullptr).grids > 1 && space.grid.size() < space.size()) {
    const Tensor by_member = column(Frames::ObservationOf(0)).unflatten(1, {-1, space.size()});
    return at::cat({by_member.slice(2, 0, space.grid.size()).flatten(1),
                    by_member.slice(2, space.grid.size()).flatten(1)},
                   1);
  }
  std::vector<Tensor> parts(plan_.env.groups.size());
  for (int g = 0; g < std::ssize(parts); ++g) parts[g] = column(Frames::ObservationOf(g));
  return Join(parts, 1);
}

Tensor FrameTensors::Observations(const PolicySpec& policy, bool agent_id,
                                  const Tensor& shared) const {
  std::vector<Tensor> parts = {Members(Frames::ObservationOf(policy.group), policy)};
  const int64_t frames = parts[0].size(0) / policy.size();
  if (shared.defined())
    parts.push_back(shared.unsqueeze(1).expand({-1, policy.size(), -1}).flatten(0, 1));
  if (agent_id) parts.push_back(at::eye(policy.size(), parts[0].options()).repeat({frames, 1}));
  return Join(parts, 1);
}

Tensor FrameTensors::ActionMasks(const PolicySpec& policy) const {
  return plan_.env.groups[policy.group].masked ? Members(Frames::MaskOf(policy.group), policy)
                                               : Tensor();
}

Tensor DecisionTensors::Actions(const PolicySpec& policy) const {
  return Members(Decisions::ActionOf(policy.group), policy);
}

Tensor DecisionTensors::LogProbs(const PolicySpec& policy) const {
  return Members(Decisions::LogProbOf(policy.group), policy);
}

Tensor DecisionTensors::Memories(const PolicySpec& policy) const {
  return plan_.env.recording.memory_size > 0 ? Members(Decisions::MemoryOf(policy.group), policy)
                                             : Tensor();
}

Tensor DecisionTensors::JointActions(const Tensor& active) const {
  std::vector<Tensor> by_policy;
  for (const PolicySpec& policy : plan_.policies) {
    const ActionSpace& space = plan_.env.groups[policy.group].action;
    const Tensor actions = Actions(policy);
    std::vector<Tensor> parts;
    for (const int choices : space.choices) {
      const Tensor acted = SelectAgents(active, policy.agents).reshape({-1, 1}).to(at::kFloat);
      const Tensor chosen = actions.narrow(1, std::ssize(parts), 1).to(at::kLong);
      parts.push_back(acted.new_zeros({acted.size(0), choices}).scatter_(1, chosen, acted));
    }
    if (space.continuous()) parts.push_back(actions.slice(1, space.parts()));
    by_policy.push_back(Join(parts, 1).reshape({-1, policy.size() * space.outputs()}));
  }
  return Join(by_policy, 1);
}

}  // namespace troupe
