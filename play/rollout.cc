#include "play/rollout.h"

#include <algorithm>
#include <utility>

#include "core/status.h"

namespace troupe {

Rollout::Rollout(std::unique_ptr<Environment> env, uint64_t seed, int length, Recording recording,
                 Choice choice)
    : env_(std::move(env)),
      spec_(env_->spec()),
      seed_(seed),
      length_(length),
      decider_(spec(), choice),
      frames_(spec()),
      bounded_(spec()) {
  spec_.recording = recording;
}

absl::Status Rollout::Play(int64_t round, absl::Span<const int> slots, const Programme& programme,
                           Trajectory& trajectory, const Streaming& streaming) {
  TROUPE_RETURN_IF_ERROR(decider_.Begin(programme, static_cast<int>(slots.size())));
  TROUPE_RETURN_IF_ERROR(Begin(round, slots, trajectory.lanes));
  TROUPE_RETURN_IF_ERROR(Reset({frames_, 0}, programme, streaming));
  for (int first = 0; first < length_; first += trajectory.steps) {
    trajectory.first_step = first;
    trajectory.Reshape(std::min(streaming.stretch, length_ - first), slots);
    trajectory.frames.CopyRows(0, frames_, 0, frames_.rows());
    for (int step = 0; step < trajectory.steps; ++step) {
      if (streaming.abandon && streaming.abandon())
        return absl::CancelledError("the round was abandoned");
      TROUPE_RETURN_IF_ERROR(
          Step(round * length_ + first + step, step, programme, trajectory, streaming));
    }
    frames_.CopyRows(0, trajectory.frames, trajectory.row(trajectory.steps, 0), frames_.rows());
    if (streaming.take) TROUPE_RETURN_IF_ERROR(streaming.take(trajectory));
  }
  next_round_ = round + 1;
  return absl::OkStatus();
}

absl::Status Rollout::Begin(int64_t round, absl::Span<const int> slots, Lanes& table) {
  // Until this round is whole, no other can follow it.
  if (std::exchange(next_round_, -1) != round) slots_.clear();
  const int64_t kept = std::ranges::mismatch(slots_, slots).in1 - slots_.begin();
  const int lanes = static_cast<int>(slots.size());
  const int64_t agents = spec().agent_count();

  slots_.assign(slots.begin(), slots.end());
  TROUPE_RETURN_IF_ERROR(env_->Resize(lanes));
  table.Resize(lanes);
  frames_.Resize(lanes);
  bounded_.Resize(lanes);
  returns_.resize(kept * agents);
  returns_.resize(lanes * agents);
  gone_.resize(lanes * agents);
  lengths_.resize(kept);
  lengths_.resize(lanes);

  slot_noise_.clear();
  starts_.clear();
  for (int lane = 0; lane < lanes; ++lane) {
    slot_noise_.push_back(RandomStream(seed_, RandomUse::kActions).Fork(slots_[lane]));
    *table.restarted().Row<uint8_t>(lane) = lane >= kept ? 1 : 0;
    if (lane >= kept) Restart(lane, round * length_);
  }
  return absl::OkStatus();
}

absl::Status Rollout::Reset(Rows<Frames> frames, const Programme& programme,
                            const Streaming& streaming) {
  if (starts_.empty()) return absl::OkStatus();
  for (size_t i = 0; programme.draw && i < starts_.size(); ++i) {
    const auto [lane, seed] = starts_[i];
    TROUPE_RETURN_IF_ERROR(decider_.SetLineUp(
        lane, programme.draw(slots_[lane], RandomStream(seed, RandomUse::kMatches)), programme));
  }
  TROUPE_RETURN_IF_ERROR(env_->Reset(starts_, frames));
  return streaming.watch ? streaming.watch(*env_) : absl::OkStatus();
}

absl::Status Rollout::Step(int64_t time, int step, const Programme& programme,
                           Trajectory& trajectory, const Streaming& streaming) {
  step_noise_.clear();
  for (const RandomStream& noise : slot_noise_) step_noise_.push_back(noise.Fork(time));
  TROUPE_RETURN_IF_ERROR(decider_.Decide(step, step_noise_, *env_, trajectory));
  const int64_t row = trajectory.row(step, 0);
  FitToBounds(spec(), trajectory.decisions, row, bounded_);
  TROUPE_RETURN_IF_ERROR(env_->Step(bounded_, {trajectory.outcomes, row},
                                    {trajectory.frames, trajectory.row(step + 1, 0)}));
  if (streaming.watch) TROUPE_RETURN_IF_ERROR(streaming.watch(*env_));
  Settle(time, step, trajectory);
  return Reset({trajectory.frames, trajectory.row(step + 1, 0)}, programme, streaming);
}

void Rollout::Settle(int64_t time, int step, Trajectory& trajectory) {
  const int64_t agents = spec().agent_count();
  const auto* rewards = trajectory.outcomes.reward().Row<float>(trajectory.row(step, 0));
  for (size_t i = 0; i < returns_.size(); ++i) returns_[i] += rewards[i];
  MaskDeaths(step, trajectory);

  starts_.clear();
  for (int lane = 0; lane < trajectory.lane_count(); ++lane) {
    Ending& ending = *trajectory.outcomes.ending().Row<Ending>(trajectory.row(step, lane));
    if (++lengths_[lane] >= episode_limit_ && ending == Ending::kNone) ending = Ending::kTruncated;
    if (ending == Ending::kNone) continue;
    trajectory.endings.push_back({step, lane});
    const int last_seen = ending == Ending::kAbandoned ? step : step + 1;
    trajectory.finals.AppendRows(trajectory.frames, trajectory.row(last_seen, lane));

    Episodes& episodes = trajectory.episodes;
    const int64_t episode = episodes.rows();
    episodes.Resize(episode + 1);
    for (int agent = 0; agent < agents; ++agent) {
      episodes.returns().Row<float>(episode)[agent] =
          static_cast<float>(std::exchange(returns_[lane * agents + agent], 0));
    }
    *episodes.length().Row<float>(episode) = static_cast<float>(std::exchange(lengths_[lane], 0));
    env_->Measure(lane,
                  absl::MakeSpan(episodes.metrics().Row<float>(episode), spec().metrics.size()));
    Restart(lane, time + 1);
  }
}

void Rollout::MaskDeaths(int step, Trajectory& trajectory) {
  const int64_t first_row = trajectory.row(step + 1, 0);
  const auto* exits = trajectory.outcomes.exits().Row<uint8_t>(trajectory.row(step, 0));
  uint8_t any = 0;
  for (size_t i = 0; i < gone_.size(); ++i) any |= exits[i] | gone_[i];
  if (any == 0) return;

  const auto* active = trajectory.frames.active().Row<uint8_t>(first_row);
  for (int lane = 0, i = 0; lane < trajectory.lane_count(); ++lane) {
    for (int agent = 0; agent < spec_.agent_count(); ++agent, ++i) {
      if (exits[i] != 0) decider_.Forget(lane, agent);
      gone_[i] = active[i] == 0 && (gone_[i] | exits[i]) != 0 ? 1 : 0;
      if (gone_[i] == 0 || static_cast<Ending>(exits[i]) == Ending::kTruncated) continue;
      const auto [group, member] = spec_.Locate(agent);
      Column& observations = trajectory.frames.observation(group);
      const int64_t bytes = observations.row_bytes() / spec_.groups[group].size();
      std::fill_n(observations.Row<std::byte>(first_row + lane) + member * bytes, bytes,
                  std::byte{0});
    }
  }
}

void Rollout::Restart(int lane, int64_t time) {
  starts_.push_back(
      {lane, RandomStream(seed_, RandomUse::kResets).Fork(slots_[lane]).Fork(time).Bits()});
  const int agents = spec_.agent_count();
  std::fill_n(gone_.begin() + int64_t{lane} * agents, agents, 0);
  for (int agent = 0; agent < agents; ++agent) decider_.Forget(lane, agent);
}

}  // namespace troupe
