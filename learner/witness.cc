#include "learner/witness.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <string>
#include <utility>

#include "core/league_settings.h"
#include "core/monitor_settings.h"
#include "core/random.h"
#include "play/scores.h"

namespace troupe {
namespace {

// With a replay a probe costs some forward passes, so shorter episodes than this do not each get
// one.
constexpr int64_t kStepsPerProbe = 25;

struct Sums {
  template <typename T>
  void Add(absl::Span<const T> numbers) {
    for (const double number : numbers) {
      values += number;
      squares += number * number;
    }
  }

  double values = 0;
  double squares = 0;
};

bool IsWanted(const RunPlan& plan, v1::SignalKind kind) {
  return plan.config.monitor().record() || Watches(plan.config.monitor(), kind);
}

int64_t LengthOf(const Episodes& episodes, int64_t episode) {
  return static_cast<int64_t>(std::clamp(*episodes.length().Row<float>(episode), 1.0F, 1e9F));
}

float Bounded(double value) {
  return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
}

google::protobuf::RepeatedField<float>& AddSignal(const std::string& name,
                                                  v1::ReportRequest& report) {
  v1::Signal& signal = *report.add_signals();
  signal.set_name(name);
  return *signal.mutable_values();
}

}  // namespace

Witness::Witness(const RunPlan& plan, int64_t episodes, const Episodes& recent)
    : plan_(plan),
      probes_(!HasLeague(plan.config) && IsWanted(plan, v1::SIGNAL_KIND_CRITIC_ERROR)),
      episodes_(episodes),
      restarted_at_(plan.config.rollout().envs()),
      probe_at_(restarted_at_.size(), kNoProbe),
      carried_errors_(restarted_at_.size()),
      statistics_(IsWanted(plan, v1::SIGNAL_KIND_OBSERVATION) ? 2 * std::ssize(plan.policies) : 0),
      openings_(restarted_at_.size() * statistics_) {
  NoteLengths(recent);
}

Testimony Witness::Watch(Batch& batch, int64_t round) {
  const Trajectory& played = batch.trajectory;
  const int slots = played.lane_count();
  const int64_t start = round * plan_.config.rollout().length();
  const auto row_at = [&](int64_t time, int slot) {
    return played.row(static_cast<int>(time - start) + batch.lead_steps, slot);
  };
  for (int slot = 0; slot < slots; ++slot) {
    if (*played.lanes.restarted().Row<uint8_t>(slot) == 0) continue;
    restarted_at_[slot] = start;
    NoteOpening(played.frames, row_at(start, slot), slot);
    PlanProbe(slot, start, longest_ > 0 ? longest_ : kStepsPerProbe);
  }
  NoteLengths(played.episodes);
  batch.probes.clear();
  const auto probe = [&](int slot, int64_t latest) -> int64_t {
    if (probe_at_[slot] < start) return probe_at_[slot] == kNoProbe ? kNoProbe : slot;
    batch.probes.push_back(static_cast<int32_t>(row_at(std::min(probe_at_[slot], latest), slot)));
    return slots + std::ssize(batch.probes) - 1;
  };

  Testimony testimony;
  v1::ReportRequest& report = testimony.report;
  AddSignals(report);
  int64_t episode = 0;
  for (const auto [step, slot] : played.endings) {
    const int64_t end = start + step + 1 - batch.lead_steps;
    const bool abandoned = played.ending(step, slot) == Ending::kAbandoned;
    if (abandoned) {
      restarted_at_[slot] = end;
    } else if (IsFairSample(end - restarted_at_[slot])) {
      testimony.sources.push_back(probe(slot, end - 1));
      report.add_episodes(episodes_ + episode);
      report.add_env_steps(end * slots);
      auto signal = report.mutable_signals()->begin();
      for (const PolicySpec& policy : plan_.policies)
        (signal++)->add_values(Bounded(MeanReturn(played.episodes, episode, policy.agents)));
      for (int64_t i = 0; i < statistics_; ++i)
        (signal++)->add_values(openings_[slot * statistics_ + i]);
    }
    NoteOpening(played.frames, row_at(end, slot), slot);
    PlanProbe(slot, end, abandoned ? 0 : LengthOf(played.episodes, episode++));
  }
  episodes_ += episode;

  const int64_t end = start + plan_.config.rollout().length();
  for (int slot = 0; slot < slots; ++slot) {
    if (probe_at_[slot] < end && probe(slot, end) >= slots) testimony.carriers.push_back(slot);
  }
  return testimony;
}

v1::ReportRequest Witness::Complete(Testimony testimony, absl::Span<const float> errors) {
  if (!probes_) return std::move(testimony.report);
  const int64_t slots = std::ssize(carried_errors_);
  const auto error = [&](size_t probe) {
    return probe < errors.size() ? Bounded(errors[probe]) : NAN;
  };
  auto& values = AddSignal("critic_error", testimony.report);
  for (const int64_t source : testimony.sources)
    values.Add(source == kNoProbe ? NAN
               : source < slots   ? carried_errors_[source]
                                  : error(source - slots));
  for (size_t probe = errors.size() - testimony.carriers.size();
       const int slot : testimony.carriers)
    carried_errors_[slot] = error(probe++);
  return std::move(testimony.report);
}

void Witness::AddSignals(v1::ReportRequest& report) const {
  for (const PolicySpec& policy : plan_.policies) AddSignal("return/" + policy.name, report);
  for (int64_t i = 0; i < statistics_; ++i)
    AddSignal("observation/" + plan_.policies[i / 2].name + (i % 2 == 0 ? "/mean" : "/spread"),
              report);
}

void Witness::PlanProbe(int slot, int64_t time, int64_t length) {
  if (!probes_) return;
  const auto span = static_cast<uint32_t>(std::max(length, kStepsPerProbe));
  const int64_t step =
      RandomStream(plan_.config.seed(), RandomUse::kProbes).Fork(slot).Fork(time).Below(span);
  probe_at_[slot] = step < length ? time + step : kNoProbe;
}

bool Witness::IsFairSample(int64_t steps_since_restart) const {
  constexpr int64_t kWaves = 16;
  if (shortest_ == longest_ || steps_since_restart > kWaves * longest_) return true;
  return steps_since_restart > longest_ && steps_since_restart % longest_ != 0;
}

void Witness::NoteLengths(const Episodes& episodes) {
  for (int64_t episode = 0; episode < episodes.rows(); ++episode) {
    const int64_t length = LengthOf(episodes, episode);
    shortest_ = std::min(shortest_, length);
    longest_ = std::max(longest_, length);
  }
}

void Witness::NoteOpening(const Frames& frames, int64_t row, int slot) {
  for (int64_t p = 0; p < statistics_ / 2; ++p) {
    const PolicySpec& policy = plan_.policies[p];
    const ObservationSpace& space = plan_.env.groups[policy.group].observation;
    const Column& column = frames.observation(policy.group);
    const int64_t size = column.spec().width / column.spec().agents;
    Sums sums;
    for (const int agent : policy.agents) {
      const int64_t first = (agent - column.spec().first_agent) * size;
      if (space.dtype == Dtype::kUint8) {
        sums.Add(absl::MakeSpan(column.Row<uint8_t>(row) + first, size));
      } else {
        sums.Add(absl::MakeSpan(column.Row<float>(row) + first, size));
      }
    }
    const auto count = static_cast<double>(std::max<int64_t>(1, size * policy.size()));
    const double mean = sums.values / count;
    float* opening = &openings_[slot * statistics_ + 2 * p];
    opening[0] = Bounded(mean);
    opening[1] = Bounded(std::sqrt(std::max(0.0, sums.squares / count - mean * mean)));
  }
}

}  // namespace troupe
