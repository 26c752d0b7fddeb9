#include "play/decider.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/status.h"
#include "nn/categorical.h"

namespace troupe {
namespace {

absl::Status CheckSize(const LineUp& line_up, const EnvSpec& spec) {
  if (std::ssize(line_up) == spec.agent_count()) return absl::OkStatus();
  return InvalidArgument("a line-up of ", line_up.size(), " cannot play ", spec.agent_count(),
                         " agents");
}

}  // namespace

absl::Status Decider::Begin(const Programme& programme, int lanes) {
  for (const LineUp& line_up : programme.learners)
    TROUPE_RETURN_IF_ERROR(CheckSize(line_up, spec_));
  parts_.resize(lanes * agents_);
  memories_.resize(parts_.size());
  for (int64_t part = 0; part < std::ssize(parts_); ++part) {
    if (const int learner = programme.draw ? parts_[part].learner : 0; learner != Seat::kFrozen)
      TROUPE_RETURN_IF_ERROR(Place(part, {.learner = learner}, programme));
  }
  DropIdleCasts();
  return absl::OkStatus();
}

absl::Status Decider::SetLineUp(int lane, const LineUp& line_up, const Programme& programme) {
  TROUPE_RETURN_IF_ERROR(CheckSize(line_up, spec_));
  for (int64_t part = lane * agents_; const Seat& seat : line_up)
    TROUPE_RETURN_IF_ERROR(Place(part++, seat, programme));
  return absl::OkStatus();
}

absl::Status Decider::Place(int64_t part, const Seat& seat, const Programme& programme) {
  if (seat.learner >= std::ssize(programme.learners))
    return InvalidArgument("there is no learner ", seat.learner);
  const auto agent = static_cast<int>(part % agents_);
  const Seat& player =
      seat.learner == Seat::kFrozen ? seat : programme.learners[seat.learner][agent];
  const int group = spec_.Locate(agent).group;
  const auto suits = [&](const Cast& cast) {
    return cast.policy == player.policy && cast.script == player.script && cast.group == group &&
           cast.exploration == player.exploration;
  };
  Part& own = parts_[part];
  if (own.cast == Part::kNoCast || !suits(casts_[own.cast])) {
    const auto cast = static_cast<int>(std::ranges::find_if(casts_, suits) - casts_.begin());
    if (cast == std::ssize(casts_)) {
      TROUPE_RETURN_IF_ERROR(player.CheckFits(spec_, agent));
      casts_.push_back({player.policy, player.script, group, player.exploration});
    }
    own.cast = cast;
  }
  own.agent_id = player.agent_id;
  own.learner = seat.learner;
  return absl::OkStatus();
}

void Decider::DropIdleCasts() {
  std::vector<int> numbers(casts_.size(), Part::kNoCast);
  for (const Part& part : parts_) {
    if (part.cast != Part::kNoCast) numbers[part.cast] = 0;
  }
  int kept = 0;
  for (size_t cast = 0; cast < casts_.size(); ++cast) {
    if (numbers[cast] == Part::kNoCast) continue;
    std::swap(casts_[kept], casts_[cast]);
    numbers[cast] = kept++;
  }
  casts_.resize(kept);
  for (Part& part : parts_) {
    if (part.cast != Part::kNoCast) part.cast = numbers[part.cast];
  }
}

void Decider::Forget(int lane, int agent) {
  parts_[lane * agents_ + agent].fresh = true;
  memories_[lane * agents_ + agent].clear();
}

absl::Status Decider::Decide(int step, absl::Span<const RandomStream> noise, const Environment& env,
                             Trajectory& trajectory) {
  const int64_t first_row = trajectory.row(step, 0);
  trajectory.decisions.ZeroRows(first_row, trajectory.lane_count());
  FindTurns(trajectory.frames, first_row, noise);
  for (Cast& cast : casts_) {
    if (cast.places.empty()) continue;
    if (cast.script != nullptr && !cast.script->function.empty()) {
      TROUPE_RETURN_IF_ERROR(AskBot(cast, trajectory));
      continue;
    }
    if (cast.script != nullptr && !cast.script->name.empty()) {
      AskEnvironment(cast, env, trajectory.decisions);
      continue;
    }
    const int64_t stride = (std::ssize(cast.places) + kCategoricalPadding - 1) /
                           kCategoricalPadding * kCategoricalPadding;
    Think(cast, stride, trajectory);
    const ActionSpace& space = spec_.groups[cast.group].action;
    if (space.parts() > 0) SampleDiscrete(cast, stride, trajectory);
    if (space.continuous()) SampleContinuous(cast, stride, trajectory);
  }
  return absl::OkStatus();
}

void Decider::FindTurns(const Frames& frames, int64_t first_row,
                        absl::Span<const RandomStream> noise) {
  for (Cast& cast : casts_) {
    cast.places.clear();
    cast.parts.clear();
    cast.noise.clear();
  }
  const auto* active = frames.active().Row<uint8_t>(first_row);
  for (int first_agent = 0; const AgentGroup& group : spec_.groups) {
    const int members = group.size();
    for (int64_t lane = 0; lane < std::ssize(noise); ++lane) {
      for (int member = 0; member < members; ++member) {
        const int64_t part = lane * agents_ + first_agent + member;
        if (active[part] == 0) continue;
        Cast& cast = casts_[parts_[part].cast];
        cast.places.push_back(static_cast<int32_t>((first_row + lane) * members + member));
        cast.parts.push_back(static_cast<int32_t>(part));
        cast.noise.push_back(noise[lane].Fork(first_agent + member));
      }
    }
    first_agent += members;
  }
}

absl::Status Decider::AskBot(Cast& cast, Trajectory& trajectory) {
  std::unique_ptr<PythonBot>& bot = bots_[cast.script->function];
  if (bot == nullptr) {
    TROUPE_ASSIGN_OR_RETURN(bot,
                            PythonBot::Start(cast.script->function, *cast.script->home, spec_));
  }
  std::vector<PythonBot::Turn> turns(cast.places.size());
  for (size_t row = 0; row < turns.size(); ++row) {
    turns[row] = {cast.places[row], cast.parts[row],
                  std::exchange(parts_[cast.parts[row]].fresh, false),
                  static_cast<uint32_t>(cast.noise[row].Bits())};
  }
  return bot->Act(cast.group, turns, trajectory.frames, trajectory.decisions);
}

void Decider::AskEnvironment(const Cast& cast, const Environment& env, Decisions& decisions) {
  const auto script =
      static_cast<int>(std::ranges::find(spec_.scripts, cast.script->name) - spec_.scripts.begin());
  const ActionSpace& space = spec_.groups[cast.group].action;
  Column& actions = decisions.action(cast.group);
  outputs_.resize(space.size());
  for (size_t row = 0; row < cast.places.size(); ++row) {
    env.Advise(script, static_cast<int>(cast.parts[row] / agents_),
               static_cast<int>(cast.parts[row] % agents_), cast.noise[row],
               absl::MakeSpan(outputs_));
    for (int d = 0; d < space.dimensions(); ++d) {  // FitToBounds undoes this
      const auto [centre, scale] = space.Stretch(d);
      outputs_[space.parts() + d] = (outputs_[space.parts() + d] - centre) / scale;
    }
    const int64_t first = int64_t{cast.places[row]} * space.size();
    if (space.continuous()) {
      std::ranges::copy(outputs_, actions.Row<float>(0) + first);
    } else {
      std::ranges::copy(outputs_, actions.Row<int32_t>(0) + first);
    }
  }
}

void Decider::Think(const Cast& cast, int64_t stride, Trajectory& trajectory) {
  const ActionSpace& space = spec_.groups[cast.group].action;
  outputs_.resize(space.outputs() * stride);
  if (cast.policy != nullptr) {
    const int64_t rows = std::ssize(cast.places);
    const int64_t tile = cast.policy->network().tile_rows();
    for (int64_t first = 0; first < rows; first += tile)
      Forward(cast, first, std::min(tile, rows - first), stride, trajectory);
    return;
  }
  std::ranges::fill(outputs_, 0.0F);
  if (cast.script == nullptr) return;
  for (int64_t first = 0; const int choices : space.choices) {
    std::fill_n(&outputs_[(first + cast.script->favourite) * stride], stride, -kMaskedLogit);
    first += choices;
  }
}

void Decider::Forward(const Cast& cast, int64_t first, int64_t count, int64_t stride,
                      Trajectory& trajectory) {
  const int64_t size = cast.policy->weights().shape.memory_size();
  auto* recorded = trajectory.decisions.memory(cast.group).Row<float>(0);
  states_.resize(count * size);
  for (int64_t row = 0; size > 0 && row < count; ++row) {
    std::vector<float>& memory = memories_[cast.parts[first + row]];
    memory.resize(size);
    std::ranges::copy(memory, &states_[row * size]);
    // An opponent's may have another size, and is not learnt from.
    if (size == spec_.recording.memory_size)
      std::ranges::copy(memory, recorded + cast.places[first + row] * size);
  }
  cast.policy->network().Forward(Inputs(cast, first, count, trajectory.frames), states_.data(),
                                 &outputs_[first], stride);
  for (int64_t row = 0; size > 0 && row < count; ++row)
    std::copy_n(&states_[row * size], size, memories_[cast.parts[first + row]].begin());
}

DenseInput Decider::Inputs(const Cast& cast, int64_t first, int64_t count, const Frames& frames) {
  const ObservationSpace& space = spec_.groups[cast.group].observation;
  const Column& observations = frames.observation(cast.group);
  const int32_t* places = &cast.places[first];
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
    if (width > size) input[size + parts_[cast.parts[first + row]].agent_id] = 1;
  }
  return {inputs_.data(), count};
}

void Decider::DrawUniforms(Cast& cast, int choices, int64_t stride, float* logits) {
  const bool greedy = cast.policy != nullptr &&
                      (choice_ == Choice::kGreedy || cast.policy->weights().head == Head::kValues);
  const int64_t rows = std::ssize(cast.places);
  for (int64_t row = 0; row < rows; ++row)
    uniforms_[row] = greedy ? -1 : cast.noise[row].UniformFloat();
  for (int64_t row = 0; cast.exploration > 0 && row < rows; ++row) {
    if (cast.noise[row].UniformFloat() >= cast.exploration) continue;
    uniforms_[row] = cast.noise[row].UniformFloat();
    for (int c = 0; c < choices; ++c) logits[c * stride + row] = 0;
  }
}

void Decider::SampleDiscrete(Cast& cast, int64_t stride, Trajectory& trajectory) {
  const AgentGroup& group = spec_.groups[cast.group];
  const int64_t rows = std::ssize(cast.places);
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
      const uint8_t* legal = masks + cast.places[row] * mask_size;
      for (int c = 0; c < choices; ++c) {
        if (legal[c] == 0) logits[c * stride + row] = kMaskedLogit;
      }
    }
    SampleCategorical(logits, choices, stride, uniforms_.data(), actions_.data(),
                      log_probs_.data());
    const auto store = [&]<typename Number>(Number* column) {
      for (int64_t row = 0; row < rows; ++row) {
        column[cast.places[row] * numbers + head] = static_cast<Number>(actions_[row]);
        log_probs[cast.places[row] * heads + head] = log_probs_[row];
      }
    };
    group.action.continuous() ? store(actions.Row<float>(0)) : store(actions.Row<int32_t>(0));
    logits += choices * stride;
    if (group.masked) masks += choices;
  }
}

void Decider::SampleContinuous(Cast& cast, int64_t stride, Trajectory& trajectory) {
  const ActionSpace& space = spec_.groups[cast.group].action;
  const int64_t heads = space.heads();
  const int64_t numbers = space.size();
  auto* actions = trajectory.decisions.action(cast.group).Row<float>(0) + space.parts();
  auto* log_probs = trajectory.decisions.log_prob(cast.group).Row<float>(0) + space.parts();
  for (int64_t d = 0; d < space.dimensions(); ++d) {
    if (cast.policy == nullptr) {
      for (int64_t row = 0; row < std::ssize(cast.places); ++row)
        actions[cast.places[row] * numbers + d] = 2 * cast.noise[row].UniformFloat() - 1;
      continue;
    }
    const float* means = outputs_.data() + (space.logits() + d) * stride;
    if (cast.policy->weights().head == Head::kSquashed) {
      for (int64_t row = 0; row < std::ssize(cast.places); ++row) {
        actions[cast.places[row] * numbers + d] = std::clamp(
            std::tanh(means[row]) + cast.exploration * cast.noise[row].Normal(), -1.0F, 1.0F);
      }
      continue;
    }
    const float log_std = cast.policy->log_stds()[d];
    const float deviation = std::exp(log_std);
    const float log_peak = -log_std - std::log(2 * std::numbers::pi_v<float>) / 2;
    for (int64_t row = 0; row < std::ssize(cast.places); ++row) {
      const float z = choice_ == Choice::kGreedy ? 0 : cast.noise[row].Normal();
      actions[cast.places[row] * numbers + d] = means[row] + deviation * z;
      log_probs[cast.places[row] * heads] += log_peak - z * z / 2;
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
