#include "play/decider.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/status.h"
#include "nn/categorical.h"

namespace troupe {

absl::Status Decider::SetLineUp(const LineUp& line_up) {
  if (std::ssize(line_up) != spec_.agent_count()) {
    return InvalidArgument("a line-up of ", line_up.size(), " cannot play ", spec_.agent_count(),
                           " agents");
  }
  casts_.clear();
  for (int agent = 0; const auto& [policy, agent_id] : line_up) {
    const auto [group, member] = spec_.Locate(agent++);
    TROUPE_RETURN_IF_ERROR(policy->CheckFits(spec_.groups[group]));
    if (agent_id < 0 || agent_id >= std::ssize(policy->weights().agents)) {
      return InvalidArgument("the policy \"", policy->weights().name, "\" has no agent ", agent_id);
    }
    auto cast = std::ranges::find_if(
        casts_, [&](const Cast& known) { return known.policy == policy && known.group == group; });
    if (cast == casts_.end()) cast = casts_.insert(cast, {.policy = policy, .group = group});
    cast->parts.push_back({member, agent_id});
  }
  return absl::OkStatus();
}

void Decider::Decide(int step, absl::Span<const RandomStream> noise, Trajectory& trajectory) {
  const int64_t first_row = trajectory.row(step, 0);
  trajectory.decisions.ZeroRows(first_row, trajectory.lane_count());
  for (const Cast& cast : casts_) {
    FindTurns(cast, trajectory.frames, first_row, noise);
    const int64_t rows = std::ssize(places_);
    const int64_t stride =
        (rows + kCategoricalPadding - 1) / kCategoricalPadding * kCategoricalPadding;
    outputs_.resize(cast.policy->weights().shape.outputs() * stride);
    cast.policy->Forward(Inputs(cast, trajectory.frames), outputs_.data(), stride);
    if (spec_.groups[cast.group].action.continuous()) {
      SampleContinuous(cast, stride, trajectory);
    } else {
      SampleDiscrete(cast, stride, trajectory);
    }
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

DenseInput Decider::Inputs(const Cast& cast, const Frames& frames) {
  const ObservationSpace& space = spec_.groups[cast.group].observation;
  const Column& observations = frames.observation(cast.group);
  const int64_t rows = std::ssize(places_);
  const int64_t size = space.size();
  const int64_t width = cast.policy->weights().shape.inputs;
  if (space.dtype == Dtype::kFloat32 && width == size)
    return {observations.Row<float>(0), rows, places_.data()};

  inputs_.assign(rows * width, 0.0F);
  for (int64_t row = 0; row < rows; ++row) {
    float* input = &inputs_[row * width];
    if (space.dtype == Dtype::kUint8) {
      std::copy_n(observations.Row<uint8_t>(0) + places_[row] * size, size, input);
    } else {
      std::copy_n(observations.Row<float>(0) + places_[row] * size, size, input);
    }
    if (width > size) input[size + agent_ids_[row]] = 1;
  }
  return {inputs_.data(), rows};
}

void Decider::SampleDiscrete(const Cast& cast, int64_t stride, Trajectory& trajectory) {
  const AgentGroup& group = spec_.groups[cast.group];
  const int64_t rows = std::ssize(places_);
  if (group.masked) {
    const auto* masks = trajectory.frames.action_mask(cast.group).Row<uint8_t>(0);
    const int outputs = group.action.outputs();
    for (int64_t row = 0; row < rows; ++row) {
      const uint8_t* legal = masks + int64_t{places_[row]} * outputs;
      for (int o = 0; o < outputs; ++o) {
        if (legal[o] == 0) outputs_[o * stride + row] = kMaskedLogit;
      }
    }
  }
  uniforms_.resize(stride);
  actions_.resize(stride);
  log_probs_.resize(stride);
  auto* actions = trajectory.decisions.action(cast.group).Row<int32_t>(0);
  auto* log_probs = trajectory.decisions.log_prob(cast.group).Row<float>(0);
  const int heads = group.action.heads();
  float* logits = outputs_.data();
  for (int head = 0; head < heads; ++head) {
    const int choices = group.action.choices[head];
    for (int64_t row = 0; row < rows; ++row) uniforms_[row] = noise_[row].UniformFloat();
    SampleCategorical(logits, choices, stride,
                      choice_ == Choice::kGreedy ? nullptr : uniforms_.data(), actions_.data(),
                      log_probs_.data());
    for (int64_t row = 0; row < rows; ++row) {
      actions[int64_t{places_[row]} * heads + head] = actions_[row];
      log_probs[int64_t{places_[row]} * heads + head] = log_probs_[row];
    }
    logits += choices * stride;
  }
}

void Decider::SampleContinuous(const Cast& cast, int64_t stride, Trajectory& trajectory) {
  auto* actions = trajectory.decisions.action(cast.group).Row<float>(0);
  auto* log_probs = trajectory.decisions.log_prob(cast.group).Row<float>(0);
  const absl::Span<const float> log_stds = cast.policy->log_stds();
  const int64_t dimensions = std::ssize(log_stds);
  for (int64_t d = 0; d < dimensions; ++d) {
    const float deviation = std::exp(log_stds[d]);
    const float log_peak = -log_stds[d] - std::log(2 * std::numbers::pi_v<float>) / 2;
    for (int64_t row = 0; row < std::ssize(places_); ++row) {
      const float z = choice_ == Choice::kGreedy ? 0 : noise_[row].Normal();
      actions[places_[row] * dimensions + d] = outputs_[d * stride + row] + deviation * z;
      log_probs[places_[row]] += log_peak - z * z / 2;
    }
  }
}

void FitToBounds(const EnvSpec& spec, const Decisions& sampled, int64_t first_row,
                 Decisions& bounded) {
  bounded.CopyRows(0, sampled, first_row, bounded.rows());
  for (int g = 0; g < std::ssize(spec.groups); ++g) {
    const ActionSpace& space = spec.groups[g].action;
    auto* actions = bounded.action(g).Row<float>(0);
    const int64_t dimensions = std::ssize(space.low);
    const int64_t count = bounded.rows() * spec.groups[g].size() * dimensions;
    for (int64_t d = 0; d < dimensions; ++d) {
      const float low = space.low[d];
      const float high = space.high[d];
      const bool finite = std::isfinite(high - low);
      const float scale = finite ? (high - low) / 2 : 1;
      const float centre = finite ? low + scale : 0;
      for (int64_t i = d; i < count; i += dimensions) {
        actions[i] = std::clamp(centre + scale * actions[i], low, high);
      }
    }
  }
}

}  // namespace troupe
