#include "core/trajectory.h"

#include <algorithm>
#include <numeric>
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
  std::vector<ColumnSpec> columns = {PerAgent(spec, "active", Dtype::kUint8),
                                     {.name = "state", .width = spec.state_size}};
  for (int g = 0; const AgentGroup& group : spec.groups) {
    columns.push_back(
        PerMember(spec, g, "observation", group.observation.dtype, group.observation.size()));
    columns.push_back(PerMember(spec, g++, "action_mask", Dtype::kUint8,
                                group.masked ? group.action.outputs() : 0));
  }
  return columns;
}

std::vector<ColumnSpec> DecisionColumns(const EnvSpec& spec) {
  std::vector<ColumnSpec> columns;
  for (int g = 0; const AgentGroup& group : spec.groups) {
    const Dtype dtype = group.action.continuous() ? Dtype::kFloat32 : Dtype::kInt32;
    columns.push_back(PerMember(spec, g, "action", dtype, group.action.size()));
    columns.push_back(PerMember(spec, g++, "log_prob", Dtype::kFloat32, group.action.heads()));
  }
  return columns;
}

// Copies every step of `count` neighbouring lanes.
void CopyLanes(const Trajectory& source, int from, int count, Trajectory& target, int to,
               int first_step) {
  target.lanes.CopyRows(to, source.lanes, from, count);
  for (int step = 0; step <= source.steps; ++step) {
    const int64_t source_row = source.row(step, from);
    const int64_t target_row = target.row(first_step + step, to);
    target.frames.CopyRows(target_row, source.frames, source_row, count);
    if (step == source.steps) break;
    target.decisions.CopyRows(target_row, source.decisions, source_row, count);
    target.outcomes.CopyRows(target_row, source.outcomes, source_row, count);
  }
}

void CopyEpisode(const Trajectory& source, int64_t from, Trajectory& target, int64_t to) {
  target.finals.CopyRows(to, source.finals, from);
  target.episodes.CopyRows(to, source.episodes, from);
}

}  // namespace

Frames::Frames(const EnvSpec& spec, std::pmr::memory_resource* memory)
    : Table(FrameColumns(spec), memory) {}

Decisions::Decisions(const EnvSpec& spec, std::pmr::memory_resource* memory)
    : Table(DecisionColumns(spec), memory) {}

Outcomes::Outcomes(const EnvSpec& spec)
    : Table({PerAgent(spec, "reward", Dtype::kFloat32),
             PerAgent(spec, "terminated", Dtype::kUint8),
             {.name = "ending", .dtype = Dtype::kUint8, .width = 1}},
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

int64_t Trajectory::EpisodeAt(Moment moment) const {
  return std::ranges::lower_bound(endings, moment) - endings.begin();
}

int64_t Trajectory::LaneBytes(int step_count) const {
  return (step_count + 1) * frames.row_bytes() +
         step_count * (decisions.row_bytes() + outcomes.row_bytes());
}

void Slice(const Trajectory& whole, int first_lane, int count, Trajectory& slice) {
  slice.Reshape(whole.steps, absl::MakeSpan(whole.slots).subspan(first_lane, count));
  CopyLanes(whole, first_lane, count, slice, 0, 0);
  slice.IndexEndings();
  for (int64_t episode = 0; const auto [step, lane] : slice.endings) {
    CopyEpisode(whole, whole.EpisodeAt({step, first_lane + lane}), slice, episode++);
  }
}

void Merge(absl::Span<const Trajectory> pieces, int lead_steps, Trajectory& whole) {
  size_t slot_count = 0;
  for (const Trajectory& piece : pieces) slot_count += piece.slots.size();
  std::vector<int> slots(slot_count);
  std::iota(slots.begin(), slots.end(), 0);
  whole.Reshape(lead_steps + pieces.front().steps, slots);
  whole.frames.ZeroRows(0, whole.row(lead_steps, 0));
  whole.decisions.ZeroRows(0, whole.row(lead_steps, 0));
  whole.outcomes.ZeroRows(0, whole.row(lead_steps, 0));

  for (const Trajectory& piece : pieces) {
    for (int lane = 0, run = 0; lane < piece.lane_count(); lane += run) {
      run = 1;
      while (lane + run < piece.lane_count() &&
             piece.slots[lane + run] == piece.slots[lane] + run) {
        ++run;
      }
      CopyLanes(piece, lane, run, whole, piece.slots[lane], lead_steps);
    }
  }

  whole.IndexEndings();
  for (const Trajectory& piece : pieces) {
    for (int64_t episode = 0; const auto [step, lane] : piece.endings) {
      CopyEpisode(piece, episode++, whole, whole.EpisodeAt({lead_steps + step, piece.slots[lane]}));
    }
  }
}

}  // namespace troupe
