#include "learner/transitions.h"

#include <algorithm>

namespace troupe {

Links::Links(const EnvSpec& spec, std::pmr::memory_resource* memory)
    : Table({{.name = "link", .dtype = Dtype::kUint8, .width = spec.agent_count()},
             {.name = "reward", .dtype = Dtype::kFloat32, .width = spec.agent_count()},
             {.name = "next_frame", .dtype = Dtype::kInt32, .width = spec.agent_count()}},
            memory) {}

Transitions::Transitions(const EnvSpec& spec, std::pmr::memory_resource* memory)
    : agents_(spec.agent_count()), batches_{Batch(spec, memory), Batch(spec, memory)} {}

const Batch& Transitions::Close(absl::Span<const Trajectory> pieces) {
  Batch& batch = batches_.at(closed_++ % 2);
  Trajectory& round = batch.trajectory;
  batch.lead_steps = LeadSteps();
  Merge(pieces, batch.lead_steps, round);
  batch.links.Resize(round.decisions.rows());
  batch.links.ZeroRows(0, batch.links.rows());
  open_.resize(round.lane_count() * agents_, kNone);

  int64_t final_frame = round.frames.rows();
  round.frames.AppendRows(round.finals, 0, round.finals.rows());
  Carry(batches_.at(closed_ % 2), batch);
  for (int step = batch.lead_steps; step < round.steps; ++step) CloseStep(step, final_frame, batch);
  return batch;
}

int Transitions::LeadSteps() const {
  int64_t most = 0;
  for (auto slot = open_.begin(); slot != open_.end(); slot += agents_) {
    most = std::max(most, agents_ - std::count(slot, slot + agents_, kNone));
  }
  return static_cast<int>(most);
}

// Moves each open decision into a lead step of its own.
void Transitions::Carry(const Batch& previous, Batch& batch) {
  Trajectory& round = batch.trajectory;
  for (int slot = 0; slot < round.lane_count(); ++slot) {
    int carried = 0;
    for (int agent = 0; agent < agents_; ++agent) {
      int64_t& open = open_[slot * agents_ + agent];
      if (open == kNone) continue;
      const int64_t row = round.row(carried++, slot);
      round.frames.CopyRows(row, previous.trajectory.frames, open);
      round.decisions.CopyRows(row, previous.trajectory.decisions, open);
      batch.links.reward().Row<float>(row)[agent] = previous.links.reward().Row<float>(open)[agent];
      open = row;
    }
    if (carried == 0) continue;
    if (*round.lanes.restarted().Row<uint8_t>(slot) != 0) {
      // The slot moved, and its episode was cut short where the previous round stopped.
      round.frames.AppendRows(previous.trajectory.frames,
                              previous.trajectory.row(previous.trajectory.steps, slot));
      End(slot, nullptr, Link::kTruncated, round.frames.rows() - 1, batch.links);
    }
  }
}

// Opens the step's decisions, pays its rewards, and closes what it brings to an end.
void Transitions::CloseStep(int step, int64_t& final_frame, Batch& batch) {
  const Trajectory& round = batch.trajectory;
  const int slots = round.lane_count();
  const int64_t first_row = round.row(step, 0);
  const auto* active = round.frames.active().Row<uint8_t>(first_row);
  const auto* reward = round.outcomes.reward().Row<float>(first_row);
  const auto* terminated = round.outcomes.terminated().Row<uint8_t>(first_row);
  const auto* ending = round.outcomes.ending().Row<Ending>(first_row);
  auto* earned = batch.links.reward().Row<float>(0);

  for (int slot = 0; slot < slots; ++slot) {
    const int64_t first = slot * agents_;
    bool any_terminated = false;
    for (int agent = 0; agent < agents_; ++agent) {
      int64_t& open = open_[first + agent];
      if (active[first + agent] != 0) open = first_row + slot;
      if (open != kNone) earned[open * agents_ + agent] += reward[first + agent];
      any_terminated |= terminated[first + agent] != 0;
    }
    if (any_terminated) End(slot, terminated + first, Link::kTerminated, 0, batch.links);
    if (ending[slot] == Ending::kNone) {
      End(slot, active + slots * agents_ + first, Link::kNext, first_row + slots + slot,
          batch.links);
    } else {
      const Link link = ending[slot] == Ending::kTruncated ? Link::kTruncated : Link::kTerminated;
      End(slot, nullptr, link, final_frame++, batch.links);
    }
  }
}

void Transitions::End(int slot, const uint8_t* whose, Link link, int64_t next_frame, Links& links) {
  const int64_t agents = agents_;
  int64_t* open = &open_[slot * agents];
  auto* kinds = links.link().Row<Link>(0);
  auto* next_frames = links.next_frame().Row<int32_t>(0);
  for (int agent = 0; agent < agents; ++agent) {
    if (open[agent] == kNone || (whose != nullptr && whose[agent] == 0)) continue;
    const int64_t at = open[agent] * agents + agent;
    kinds[at] = link;
    next_frames[at] = static_cast<int32_t>(next_frame);
    open[agent] = kNone;
  }
}

}  // namespace troupe
