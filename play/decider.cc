#include "play/decider.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/status.h"
#include "nn/categorical.h"

namespace troupe {

absl::Status Decider::SetLineUp(const LineUp& line_up, int lanes) {
  if (std::ssize(line_up) != spec_.agent_count()) {
    return InvalidArgument("a line-up of ", line_up.size(), " cannot play ", spec_.agent_count(),
                           " agents");
  }
  casts_.clear();
  for (int agent = 0; const auto& [policy, agent_id, exploration] : line_up) {
    Memory& memory = memories_[agent];
    const auto [group, member] = spec_.Locate(agent++);
    if (policy != nullptr) {
      TROUPE_RETURN_IF_ERROR(policy->CheckFits(spec_.groups[group]));
      if (agent_id < 0 || agent_id >= std::ssize(policy->weights().agents)) {
        return InvalidArgument("the policy \"", policy->weights().name, "\" has no agent ",
                               agent_id);
      }
    }
    const int size = policy != nullptr ? policy->weights().shape.memory_size() : 0;
    if (const int recorded = spec_.recording.memory_size; recorded > 0 && size != recorded)
      return InvalidArgument("a policy has ", size, " floats of state, not ", recorded);
    if (std::exchange(memory.size, size) != size) memory.lanes.clear();
    memory.lanes.resize(lanes * memory.size);
    auto cast = std::ranges::find_if(casts_, [&](const Cast& known) {
      return known.policy == policy && known.group == group && known.exploration == exploration;
    });
    if (cast == casts_.end())
      cast = casts_.insert(cast, {.policy = policy, .group = group, .exploration = exploration});
    cast->parts.push_back({member, agent_id});
  }
  return absl::OkStatus();
}

void Decider::Forget(int lane, int agent) {
  Memory& memory = memories_[agent];
  std::fill_n(memory.lanes.begin() + lane * memory.size, memory.size, 0.0F);
}

void Decider::Decide(int step, absl::Span<const RandomStream> noise, Trajectory& trajectory) {
  const int64_t first_row = trajectory.row(step, 0);
  trajectory.decisions.ZeroRows(first_row, trajectory.lane_count());
  for (const Cast& cast : casts_) {
    FindTurns(cast, trajectory.frames, first_row, noise);
    const int64_t rows = std::ssize(places_);
    const int64_t stride =
        (rows + kCategoricalPadding - 1) / kCategoricalPadding * kCategoricalPadding;
    const ActionSpace& space = spec_.groups[cast.group].action;
    outputs_.resize(space.outputs() * stride);
    if (cast.policy == nullptr) {
      std::ranges::fill(outputs_, 0.0F);
    } else {
      const int64_t tile = cast.policy->network().tile_rows();
      for (int64_t first = 0; first < rows; first += tile)
        Think(cast, first, std::min(tile, rows - first), stride, trajectory);
    }
    if (space.parts() > 0) SampleDiscrete(cast, stride, trajectory);
    if (space.continuous()) SampleContinuous(cast, stride, trajectory);
  }
}

void Decider::FindTurns(const Cast& cast, const Frames& frames, int64_t first_row,
                        absl::Span<const RandomStream> noise) {
  const int first_agent = spec_.first_agent(cast.group);
  const int members = spec_.groups[cast.group].size();
  places_.clear();
  agent_ids_.clear();
  noise_.clear();
  for (int64_t lane = 0; lane < std::ssize(noise); ++lane) {
    const int64_t row = first_row + lane;
    const auto* active = frames.active().Row<uint8_t>(row) + first_agent;
    for (const auto [member, agent_id] : cast.parts) {
      if (active[member] == 0) continue;
      places_.push_back(static_cast<int32_t>(row * members + member));
      agent_ids_.push_back(agent_id);
      noise_.push_back(noise[lane].Fork(first_agent + member));
    }
  }
}

void Decider::Think(const Cast& cast, int64_t first, int64_t count, int64_t stride,
                    Trajectory& trajectory) {
  const int first_agent = spec_.first_agent(cast.group);
  const int members = spec_.groups[cast.group].size();
  const int64_t size = memories_[first_agent + cast.parts.front().member].size;
  const auto memory_of = [&](int32_t place) {
    const int64_t lane = place / members % trajectory.lane_count();
    return &memories_[first_agent + place % members].lanes[lane * size];
  };
  auto* recorded = trajectory.decisions.memory(cast.group).Row<float>(0);
  states_.resize(count * size);
  for (int64_t row = 0; size > 0 && row < count; ++row) {
    const int32_t place = places_[first + row];
    std::copy_n(memory_of(place), size, &states_[row * size]);
    if (spec_.recording.memory_size > 0)
      std::copy_n(&states_[row * size], size, recorded + place * size);
  }
  cast.policy->network().Forward(Inputs(cast, first, count, trajectory.frames), states_.data(),
                                 &outputs_[first], stride);
  for (int64_t row = 0; size > 0 && row < count; ++row)
    std::copy_n(&states_[row * size], size, memory_of(places_[first + row]));
}

DenseInput Decider::Inputs(const Cast& cast, int64_t first, int64_t count, const Frames& frames) {
  const ObservationSpace& space = spec_.groups[cast.group].observation;
  const Column& observations = frames.observation(cast.group);
  const int32_t* places = &places_[first];
  const int64_t size = space.size();
  const int64_t width = cast.policy->weights().shape.inputs;
  if (space.dtype == Dtype::kFloat32 && width == size)
    return {observations.Row<float>(0), count, places};

  inputs_.resize(count * width);
  for (int64_t row = 0; row < count; ++row) {
    float* input = &inputs_[row * width];
    if (space.dtype == Dtype::kUint8) {
      std::copy_n(observations.Row<uint8_t>(0) + places[row] * size, size, input);
    } else {
      std::copy_n(observations.Row<float>(0) + places[row] * size, size, input);
    }
    std::fill(input + size, input + width, 0.0F);
    if (width > size) input[size + agent_ids_[first + row]] = 1;
  }
  return {inputs_.data(), count};
}

void Decider::DrawUniforms(const Cast& cast, int choices, int64_t stride, float* logits) {
  const bool greedy = cast.policy != nullptr &&
                      (choice_ == Choice::kGreedy || cast.policy->weights().head == Head::kValues);
  const int64_t rows = std::ssize(places_);
  for (int64_t row = 0; row < rows; ++row)
    uniforms_[row] = greedy ? -1 : noise_[row].UniformFloat();
  for (int64_t row = 0; cast.exploration > 0 && row < rows; ++row) {
    if (noise_[row].UniformFloat() >= cast.exploration) continue;
    uniforms_[row] = noise_[row].UniformFloat();
    for (int c = 0; c < choices; ++c) logits[c * stride + row] = 0;
  }
}

void Decider::SampleDiscrete(const Cast& cast, int64_t stride, Trajectory& trajectory) {
  const AgentGroup& group = spec_.groups[cast.group];
  const int64_t rows = std::ssize(places_);
  const auto* masks = trajectory.frames.action_mask(cast.group).Row<uint8_t>(0);
  const int64_t mask_size = group.action.logits();
  uniforms_.resize(stride);
  actions_.resize(stride);
  log_probs_.resize(stride);
  Column& actions = trajectory.decisions.action(cast.group);
  auto* log_probs = trajectory.decisions.log_prob(cast.group).Row<float>(0);
  const int64_t heads = group.action.heads();
  const int64_t numbers = group.action.size();

  float* logits = outputs_.data();
  for (int head = 0; head < group.action.parts(); ++head) {
    const int choices = group.action.choices[head];
    DrawUniforms(cast, choices, stride, logits);
    for (int64_t row = 0; group.masked && row < rows; ++row) {
      const uint8_t* legal = masks + places_[row] * mask_size;
      for (int c = 0; c < choices; ++c) {
        if (legal[c] == 0) logits[c * stride + row] = kMaskedLogit;
      }
    }
    SampleCategorical(logits, choices, stride, uniforms_.data(), actions_.data(),
                      log_probs_.data());
    const auto store = [&]<typename Number>(Number* column) {
      for (int64_t row = 0; row < rows; ++row) {
        column[places_[row] * numbers + head] = static_cast<Number>(actions_[row]);
        log_probs[places_[row] * heads + head] = log_probs_[row];
      }
    };
    group.action.continuous() ? store(actions.Row<float>(0)) : store(actions.Row<int32_t>(0));
    logits += choices * stride;
    if (group.masked) masks += choices;
  }
}

void Decider::SampleContinuous(const Cast& cast, int64_t stride, Trajectory& trajectory) {
  const ActionSpace& space = spec_.groups[cast.group].action;
  const int64_t heads = space.heads();
  const int64_t numbers = space.size();
  auto* actions = trajectory.decisions.action(cast.group).Row<float>(0) + space.parts();
  auto* log_probs = trajectory.decisions.log_prob(cast.group).Row<float>(0) + space.parts();
  for (int64_t d = 0; d < space.dimensions(); ++d) {
    if (cast.policy == nullptr) {
      for (int64_t row = 0; row < std::ssize(places_); ++row)
        actions[places_[row] * numbers + d] = 2 * noise_[row].UniformFloat() - 1;
      continue;
    }
    const float* means = outputs_.data() + (space.logits() + d) * stride;
    if (cast.policy->weights().head == Head::kSquashed) {
      for (int64_t row = 0; row < std::ssize(places_); ++row) {
        actions[places_[row] * numbers + d] = std::clamp(
            std::tanh(means[row]) + cast.exploration * noise_[row].Normal(), -1.0F, 1.0F);
      }
      continue;
    }
    const float log_std = cast.policy->log_stds()[d];
    const float deviation = std::exp(log_std);
    const float log_peak = -log_std - std::log(2 * std::numbers::pi_v<float>) / 2;
    for (int64_t row = 0; row < std::ssize(places_); ++row) {
      const float z = choice_ == Choice::kGreedy ? 0 : noise_[row].Normal();
      actions[places_[row] * numbers + d] = means[row] + deviation * z;
      log_probs[places_[row] * heads] += log_peak - z * z / 2;
    }
  }
}

void FitToBounds(const EnvSpec& spec, const Decisions& sampled, int64_t first_row,
                 Decisions& bounded) {
  bounded.CopyRows(0, sampled, first_row, bounded.rows());
  for (int g = 0; g < std::ssize(spec.groups); ++g) {
    const ActionSpace& space = spec.groups[g].action;
    auto* actions = bounded.action(g).Row<float>(0);
    const int64_t numbers = space.size();
    const int64_t count = bounded.rows() * spec.groups[g].size() * numbers;
    for (int d = 0; d < space.dimensions(); ++d) {
      const auto [centre, scale] = space.Stretch(d);
      for (int64_t i = space.parts() + d; i < count; i += numbers)
        actions[i] = std::clamp(centre + scale * actions[i], space.low[d], space.high[d]);
    }
  }
}

}  // namespace troupe
