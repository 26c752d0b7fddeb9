#include "learner/transitions.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace troupe {

namespace {

Link LinkOf(Ending ending) {
  return ending == Ending::kTerminated ? Link::kTerminated : Link::kTruncated;
}

void TakeDifferences(Outcomes& outcomes) {
  auto* reward = outcomes.reward().Row<float>(0);
  const auto* by_default = outcomes.default_reward().Row<float>(0);
  const int64_t count = outcomes.rows() * outcomes.default_reward().spec().width;
  for (int64_t i = 0; i < count; ++i) reward[i] -= by_default[i];
}

void SumRewards(Outcomes& outcomes) {
  for (int64_t row = 0; row < outcomes.rows(); ++row) {
    const absl::Span<float> rewards(outcomes.reward().Row<float>(row),
                                    outcomes.reward().spec().width);
    std::ranges::fill(rewards, std::accumulate(rewards.begin(), rewards.end(), 0.0F));
  }
}

}  // namespace

Links::Links(const EnvSpec& spec, std::pmr::memory_resource* memory)
    : Table({{.name = "link", .dtype = Dtype::kUint8, .width = spec.agent_count()},
             {.name = "reward", .dtype = Dtype::kFloat32, .width = spec.agent_count()},
             {.name = "next_frame", .dtype = Dtype::kInt32, .width = spec.agent_count()}},
            memory) {}

Transitions::Transitions(const EnvSpec& spec, int threads)
    : agents_(spec.agent_count()), sums_rewards_(spec.recording.summed_rewards), pool_(threads) {}

void Transitions::Close(Batch& batch) {
  Trajectory& round = batch.trajectory;
  const int64_t slots = round.lane_count();
  TakeDifferences(round.outcomes);
  if (sums_rewards_) SumRewards(round.outcomes);
  batch.lead_steps = LeadSteps();
  round.PrependSteps(batch.lead_steps);
  round.frames.AppendRows(round.finals, 0, round.finals.rows());
  batch.links.Resize(round.decisions.rows());
  batch.links.ZeroRows(0, round.row(batch.lead_steps, 0));
  open_.resize(slots * agents_, kNone);
  made_at_.resize(open_.size());
  batch.carried.clear();
  batch.leads.clear();
  if (const Batch* previous = std::exchange(previous_, &batch)) Carry(*previous, batch);

  constexpr int64_t kLeastShardDecisions = 1 << 18;  // about two milliseconds' work
  const auto shards = static_cast<int>(
      std::clamp<int64_t>(batch.links.rows() * agents_ / kLeastShardDecisions, 1, pool_.threads()));
  const auto start = [&](int shard) { return static_cast<int>(slots * shard / shards); };
  pool_.ParallelFor(shards, [&](int shard) {
    for (int step = batch.lead_steps; step < round.steps; ++step)
      CloseStep(step, start(shard), start(shard + 1), batch);
  });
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
      batch.carried.push_back({row, open});
      int64_t& made_at = made_at_[slot * agents_ + agent];
      if (const int64_t step = open / round.lane_count(); step >= previous.lead_steps)
        made_at = past_steps_ + step;
      batch.leads.push_back({{row, open}, agent, made_at});
      batch.links.reward().Row<float>(row)[agent] = previous.links.reward().Row<float>(open)[agent];
      open = row;
    }
    const int64_t last_frame = previous.trajectory.row(previous.trajectory.steps, slot);
    if (*round.lanes.restarted().Row<uint8_t>(slot) == 0) {
      batch.carried.push_back({round.row(batch.lead_steps, slot), last_frame});
    } else if (carried > 0) {
      // The slot moved, and its episode was cut short where the previous round stopped.
      batch.carried.push_back({round.frames.rows(), last_frame});
      round.frames.AppendRows(previous.trajectory.frames, last_frame);
      End(slot, nullptr, Link::kTruncated, round.frames.rows() - 1, batch.links);
    }
  }
  past_steps_ += previous.trajectory.steps;
}

// Opens the step's decisions, pays its rewards, and closes what it brings to an end.
void Transitions::CloseStep(int step, int first_slot, int end_slot, Batch& batch) {
  const Trajectory& round = batch.trajectory;
  const int slots = round.lane_count();
  const int64_t first_row = round.row(step, 0);
  const auto* active = round.frames.active().Row<uint8_t>(first_row);
  const auto* reward = round.outcomes.reward().Row<float>(first_row);
  const auto* exits = round.outcomes.exits().Row<Ending>(first_row);
  const auto* ending = round.outcomes.ending().Row<Ending>(first_row);
  auto* earned = batch.links.reward().Row<float>(0);
  int64_t final_frame = round.row(round.steps + 1, 0) + round.EpisodeAt({step, first_slot});

  batch.links.ZeroRows(first_row + first_slot, end_slot - first_slot);
  for (int slot = first_slot; slot < end_slot; ++slot) {
    const int64_t first = slot * agents_;
    bool any_exit = false;
    for (int agent = 0; agent < agents_; ++agent) {
      int64_t& open = open_[first + agent];
      if (active[first + agent] != 0) open = first_row + slot;
      if (open != kNone) earned[open * agents_ + agent] += reward[first + agent];
      any_exit |= exits[first + agent] != Ending::kNone;
    }
    const int64_t next = ending[slot] == Ending::kNone ? first_row + slots + slot : final_frame++;
    if (any_exit) Dismiss(slot, exits + first, next, batch.links);
    if (ending[slot] == Ending::kNone) {
      End(slot, active + slots * agents_ + first, Link::kNext, next, batch.links);
    } else {
      End(slot, nullptr, LinkOf(ending[slot]), next, batch.links);
    }
  }
}

void Transitions::Dismiss(int slot, const Ending* exits, int64_t next_frame, Links& links) {
  for (int agent = 0; agent < agents_; ++agent) {
    if (exits[agent] != Ending::kNone) EndOne(slot, agent, LinkOf(exits[agent]), next_frame, links);
  }
}

void Transitions::End(int slot, const uint8_t* whose, Link link, int64_t next_frame, Links& links) {
  for (int agent = 0; agent < agents_; ++agent) {
    if (whose == nullptr || whose[agent] != 0) EndOne(slot, agent, link, next_frame, links);
  }
}

inline void Transitions::EndOne(int slot, int agent, Link link, int64_t next_frame, Links& links) {
  const int64_t open = std::exchange(open_[slot * agents_ + agent], kNone);
  if (open == kNone) return;
  links.next_frame().Row<int32_t>(open)[agent] = static_cast<int32_t>(next_frame);
  links.link().Row<Link>(open)[agent] = link;
}

}  // namespace troupe
