#include "core/trajectory.h"

#include <algorithm>

#include <string_view>

namespace troupe {
namespace {

ColumnSpec PerAgent(const EnvSpec& spec, std::string_view name, Dtype dtype) {
  const int agents = spec.agent_count();
  return {.name = std::string(name), .dtype = dtype, .width = agents, .agents = agents};
}

ColumnSpec PerMember(const EnvSpec& spec, int group, std::string_view name, Dtype dtype,
                     int64_t size) {
  const int members = spec.groups[group].size();
  return {.name = std::string(name),
          .dtype = dtype,
          .width = members * size,
          .first_agent = spec.first_agent(group),
          .agents = members};
}

std::vector<ColumnSpec> FrameColumns(const EnvSpec& spec) {
  std::vector<ColumnSpec> columns = {
      PerAgent(spec, "active", Dtype::kUint8),
      {.name = "state", .dtype = spec.state.dtype, .width = spec.state.size()}};
  for (int g = 0; const AgentGroup& group : spec.groups) {
    columns.push_back(
        PerMember(spec, g, "observation", group.observation.dtype, group.observation.size()));
    columns.push_back(PerMember(spec, g++, "action_mask", Dtype::kUint8,
                                group.masked ? group.action.logits() : 0));
  }
  return columns;
}

std::vector<ColumnSpec> DecisionColumns(const EnvSpec& spec) {
  std::vector<ColumnSpec> columns;
  for (int g = 0; const AgentGroup& group : spec.groups) {
    const Dtype dtype = group.action.continuous() ? Dtype::kFloat32 : Dtype::kInt32;
    columns.push_back(PerMember(spec, g, "action", dtype, group.action.size()));
    columns.push_back(PerMember(spec, g, "log_prob", Dtype::kFloat32, group.action.heads()));
    columns.push_back(PerMember(spec, g++, "memory", Dtype::kFloat32, spec.recording.memory_size));
  }
  return columns;
}

}  // namespace

Frames::Frames(const EnvSpec& spec, std::pmr::memory_resource* memory)
    : Table(FrameColumns(spec), memory) {}

Decisions::Decisions(const EnvSpec& spec, std::pmr::memory_resource* memory)
    : Table(DecisionColumns(spec), memory) {}

Outcomes::Outcomes(const EnvSpec& spec)
    : Table({PerAgent(spec, "reward", Dtype::kFloat32),
             PerAgent(spec, "exits", Dtype::kUint8),
             {.name = "ending", .dtype = Dtype::kUint8, .width = 1},
             spec.recording.default_rewards ? PerAgent(spec, "default_reward", Dtype::kFloat32)
                                            : ColumnSpec{.name = "default_reward"}},
            std::pmr::get_default_resource()) {}

Episodes::Episodes(const EnvSpec& spec)
    : Table({PerAgent(spec, "return", Dtype::kFloat32),
             {.name = "length", .width = 1},
             {.name = "metrics", .width = static_cast<int64_t>(spec.metrics.size())}},
            std::pmr::get_default_resource()) {}

Lanes::Lanes()
    : Table({{.name = "restarted", .dtype = Dtype::kUint8, .width = 1}},
            std::pmr::get_default_resource()) {}

Trajectory::Trajectory(const EnvSpec& spec, std::pmr::memory_resource* memory)
    : frames(spec, memory), decisions(spec, memory), outcomes(spec), finals(spec), episodes(spec) {}

void Trajectory::Reshape(int step_count, absl::Span<const int> slot_list) {
  steps = step_count;
  slots.assign(slot_list.begin(), slot_list.end());
  lanes.Resize(lane_count());
  frames.Resize(row(steps + 1, 0));
  decisions.Resize(row(steps, 0));
  outcomes.Resize(row(steps, 0));
  finals.Resize(0);
  episodes.Resize(0);
  endings.clear();
}

void Trajectory::PrependSteps(int count) {
  steps += count;
  frames.PrependRows(row(count, 0));
  decisions.PrependRows(row(count, 0));
  outcomes.PrependRows(row(count, 0));
  for (Moment& moment : endings) moment.step += count;
}

void Trajectory::IndexEndings() {
  endings.clear();
  for (int step = 0; step < steps; ++step) {
    const auto* ending = outcomes.ending().Row<Ending>(row(step, 0));
    for (int lane = 0, count = lane_count(); lane < count; ++lane) {
      if (ending[lane] != Ending::kNone) endings.push_back({step, lane});
    }
  }
  finals.Resize(std::ssize(endings));
  episodes.Resize(std::ssize(endings));
}

void Trajectory::DropAbandonedEpisodes() {
  int64_t kept = 0;
  for (int64_t episode = 0; episode < std::ssize(endings); ++episode) {
    if (ending(endings[episode].step, endings[episode].lane) == Ending::kAbandoned) continue;
    if (kept < episode) episodes.CopyRows(kept, episodes, episode);
    ++kept;
  }
  episodes.Resize(kept);
}

int64_t Trajectory::EpisodeAt(Moment moment) const {
  return std::ranges::lower_bound(endings, moment) - endings.begin();
}

int64_t Trajectory::LaneStepBytes() const {
  return frames.row_bytes() + decisions.row_bytes() + outcomes.row_bytes();
}

}  // namespace troupe
