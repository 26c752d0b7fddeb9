#include "learner/tensors/device_batch.h"

namespace troupe {
namespace {

// [row][width]
Tensor Upload(const Table& table, const Column& column, at::Device device) {
  at::ScalarType type = at::kFloat;
  if (column.spec().dtype == Dtype::kInt32) type = at::kInt;
  if (column.spec().dtype == Dtype::kUint8) type = at::kByte;
  // LibTorch has no read-only tensors. Nothing writes to these.
  void* data = const_cast<std::byte*>(column.bytes().data());
  return at::from_blob(data, {table.rows(), column.spec().width}, type)
      .to(device, /*non_blocking=*/true);
}

LinkTensors UploadLinks(const Links& links, at::Device device) {
  const Tensor kinds = Upload(links, links.link(), device).to(at::kFloat);
  const auto is = [&](Link link) { return kinds.clone().eq_(static_cast<int>(link)); };
  const Tensor continues = is(Link::kNext);
  const Tensor bootstraps = is(Link::kTruncated).add_(continues);
  return {.closed = is(Link::kTerminated).add_(bootstraps),
          .bootstraps = bootstraps,
          .continues = continues,
          .reward = Upload(links, links.reward(), device),
          .next_frame = Upload(links, links.next_frame(), device).to(at::kLong)};
}

}  // namespace

DeviceBatch::DeviceBatch(const EnvSpec& spec, const Batch& batch, at::Device device)
    : spec_(spec),
      slots_(batch.trajectory.lane_count()),
      state_(Upload(batch.trajectory.frames, batch.trajectory.frames.state(), device)),
      active_(Upload(batch.trajectory.frames, batch.trajectory.frames.active(), device)),
      links_(UploadLinks(batch.links, device)) {
  const Frames& frames = batch.trajectory.frames;
  const Decisions& decisions = batch.trajectory.decisions;
  for (int g = 0; g < std::ssize(spec.groups); ++g) {
    groups_.push_back({.observations = Upload(frames, frames.observation(g), device),
                       .action_masks = Upload(frames, frames.action_mask(g), device),
                       .actions = Upload(decisions, decisions.action(g), device),
                       .log_probs = Upload(decisions, decisions.log_prob(g), device),
                       .memories = Upload(decisions, decisions.memory(g), device)});
  }
}

Tensor DeviceBatch::AllObservations(bool grids_first) const {
  if (const ObservationSpace& space = spec_.groups[0].observation;
      grids_first && space.grid.size() < space.size()) {
    const Tensor by_member = groups_[0].observations.unflatten(1, {-1, space.size()});
    return at::cat({by_member.slice(2, 0, space.grid.size()).flatten(1),
                    by_member.slice(2, space.grid.size()).flatten(1)},
                   1);
  }
  if (groups_.size() == 1) return groups_[0].observations;
  std::vector<Tensor> parts;
  parts.reserve(groups_.size());
  for (const Group& group : groups_) parts.push_back(group.observations);
  return at::cat(parts, 1);
}

Tensor DeviceBatch::Observations(const PolicySpec& policy, bool agent_id,
                                 const Tensor& shared) const {
  std::vector<Tensor> parts = {Members(groups_[policy.group].observations, policy)};
  const int64_t frames = parts[0].size(0) / policy.size();
  if (shared.defined())
    parts.push_back(shared.unsqueeze(1).expand({-1, policy.size(), -1}).flatten(0, 1));
  if (agent_id) parts.push_back(at::eye(policy.size(), parts[0].options()).repeat({frames, 1}));
  return parts.size() == 1 ? parts[0] : at::cat(parts, 1);
}

Tensor DeviceBatch::ActionMasks(const PolicySpec& policy) const {
  if (!spec_.groups[policy.group].masked) return {};
  return Members(groups_[policy.group].action_masks, policy);
}

Tensor DeviceBatch::Actions(const PolicySpec& policy) const {
  return Members(groups_[policy.group].actions, policy);
}

Tensor DeviceBatch::LogProbs(const PolicySpec& policy) const {
  return Members(groups_[policy.group].log_probs, policy);
}

Tensor DeviceBatch::Memories(const PolicySpec& policy) const {
  return spec_.memory_size > 0 ? Members(groups_[policy.group].memories, policy) : Tensor();
}

Tensor DeviceBatch::Members(const Tensor& column, const PolicySpec& policy) const {
  const Tensor by_member = column.unflatten(1, {spec_.groups[policy.group].size(), -1});
  return SelectAgents(by_member, policy.agents, spec_.first_agent(policy.group))
      .flatten(0, 1)
      .contiguous();
}

Tensor SelectAgents(const Tensor& tensor, absl::Span<const int> places, int offset) {
  std::vector<Tensor> runs;
  for (size_t first = 0, end = 1; first < places.size(); first = end++) {
    while (end < places.size() && places[end] == places[end - 1] + 1) ++end;
    runs.push_back(tensor.narrow(1, places[first] - offset, static_cast<int64_t>(end - first)));
  }
  return runs.size() == 1 ? runs[0] : at::cat(runs, 1);
}

}  // namespace troupe
