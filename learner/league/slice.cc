#include "learner/league/slice.h"

#include <numeric>
#include <vector>

namespace troupe {

void Slice(const Batch& whole, int first, int count, Batch& part) {
  const Trajectory& from = whole.trajectory;
  Trajectory& to = part.trajectory;
  std::vector<int> slots(count);
  std::iota(slots.begin(), slots.end(), 0);
  to.Reshape(from.steps, slots);
  part.lead_steps = whole.lead_steps;
  part.links.Resize(to.decisions.rows());
  to.lanes.CopyRows(0, from.lanes, first, count);
  for (int step = 0; step <= from.steps; ++step) {
    to.frames.CopyRows(to.row(step, 0), from.frames, from.row(step, first), count);
    if (step == from.steps) break;
    to.decisions.CopyRows(to.row(step, 0), from.decisions, from.row(step, first), count);
    to.outcomes.CopyRows(to.row(step, 0), from.outcomes, from.row(step, first), count);
    part.links.CopyRows(to.row(step, 0), whole.links, from.row(step, first), count);
  }

  // After the steps' frames come the final ones, and then those of slots that moved.
  const int64_t width = from.lane_count();
  const int64_t grid = from.row(from.steps + 1, 0);
  const auto is_ours = [&](int64_t slot) { return slot >= first && slot < first + count; };
  const auto in_grid = [&](int64_t row) { return row / width * count + row % width - first; };
  std::vector<int64_t> beyond(from.frames.rows() - grid);
  const auto take = [&](int64_t row) {
    to.frames.AppendRows(from.frames, row);
    return beyond[row - grid] = to.frames.rows() - 1;
  };
  for (int64_t row = grid; const auto [step, slot] : from.endings) {
    if (is_ours(slot)) {
      to.endings.push_back({step, slot - first});
      take(row);
    }
    ++row;
  }
  part.carried.clear();
  for (const auto [row, earlier_row] : whole.carried) {
    if (is_ours(earlier_row % width))
      part.carried.push_back({row < grid ? in_grid(row) : take(row), in_grid(earlier_row)});
  }
  part.leads.clear();
  for (const auto [frame, agent, made_at] : whole.leads) {
    if (is_ours(frame.row % width))
      part.leads.push_back({{in_grid(frame.row), in_grid(frame.earlier_row)}, agent, made_at});
  }

  const auto* links = part.links.link().Row<Link>(0);
  auto* next = part.links.next_frame().Row<int32_t>(0);
  for (int64_t i = 0; i < std::ssize(part.links.link().bytes()); ++i) {
    next[i] = static_cast<int32_t>(links[i] == Link::kNone ? 0
                                   : next[i] < grid        ? in_grid(next[i])
                                                           : beyond[next[i] - grid]);
  }
}

}  // namespace troupe
