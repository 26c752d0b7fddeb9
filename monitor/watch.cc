#include "monitor/watch.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/monitor_settings.h"
#include "core/settings.h"
#include "core/sha256.h"
#include "core/status.h"

namespace troupe {
namespace {

Sample SampleOf(const v1::ReportRequest& report, const v1::Signal& signal, int index) {
  return {signal.values(index), report.episodes(index), report.env_steps(index)};
}

}  // namespace

absl::Status Watch::Check(const v1::ReportRequest& report) {
  v1::MonitorConfig checked;
  TROUPE_RETURN_IF_ERROR(BindSettings(SettingsToJson(report.config()), "monitor", {&checked}));
  TROUPE_RETURN_IF_ERROR(CheckMonitor(checked, "monitor"));
  if (report.env_steps_size() != report.episodes_size())
    return InvalidArgument("not every episode has its env steps");
  for (const v1::Signal& signal : report.signals()) {
    if (report.signals_size() > kMaxSignals || signal.name().size() > 256)
      return InvalidArgument("past the limit of ", kMaxSignals, " signals with names of 256 bytes");
    if (signal.values_size() != report.episodes_size())
      return InvalidArgument(signal.name(), " does not have a value for each episode");
    if (std::ranges::any_of(signal.values(), [](float value) { return std::isinf(value); }))
      return InvalidArgument(signal.name(), " has an infinite value");
  }
  return absl::OkStatus();
}

Watch::Watch(v1::MonitorConfig config, const std::string& state) : config_(std::move(config)) {
  std::set<int> beside(config_.beside().begin(), config_.beside().end());
  beside.erase(config_.detector());
  config_.mutable_beside()->Assign(beside.begin(), beside.end());
  const Json all = SettingsToJson(config_);
  const std::string settings =
      Sha256(ToText({all["detector"], all["signals"], all["beside"], all["cusum"], all["ppr"]}));
  if (!state_.ParseFromString(state) || state_.settings() != settings) state_.Clear();
  state_.set_settings(settings);
}

v1::ReportResponse Watch::Observe(const v1::ReportRequest& report, absl::Time now) {
  v1::ReportResponse response;
  std::vector<std::pair<const v1::Signal*, Stream*>> watched;
  for (const v1::Signal& signal : report.signals()) {
    Stream& stream = StreamOf(signal.name());
    for (int d = 0; d < std::ssize(stream.beside); ++d) {
      Detector& detector = *stream.beside[d];
      for (int i = 0; i < signal.values_size(); ++i) {
        if (const Sample sample = SampleOf(report, signal, i);
            !std::isnan(sample.value) && detector.Observe(sample))
          *response.add_alarms() = AlarmOf(detector, config_.beside(d), signal.name(), sample);
      }
      detector.EndRound();
    }
    if (stream.detector == nullptr) continue;
    if (report.unsettled() && KindOf(signal.name()) != v1::SIGNAL_KIND_OBSERVATION) {
      stream.detector->Restart();
    } else {
      watched.emplace_back(&signal, &stream);
    }
  }

  for (int i = 0; i < report.episodes_size(); ++i) {
    for (const auto& [signal, stream] : watched) {
      const Sample sample = SampleOf(report, *signal, i);
      if (std::isnan(sample.value) || !stream->detector->Observe(sample)) continue;
      *stream->state->mutable_last_change() = *response.add_changes() =
          AlarmOf(*stream->detector, config_.detector(), signal->name(), sample);
      stream->state->set_last_change_unix_seconds(absl::ToUnixSeconds(now));
      for (const auto& other : watched) other.second->detector->Restart();
      break;
    }
  }

  int64_t quiet = report.episodes().empty() ? 0 : *report.env_steps().rbegin() + 1;
  for (const auto& [signal, stream] : watched) {
    stream->detector->EndRound();
    quiet = std::min(quiet, stream->detector->SuspectEnvSteps().value_or(quiet));
  }
  response.set_quiet_env_steps(quiet);
  return response;
}

Watch::Stream& Watch::StreamOf(const std::string& signal) {
  Stream& stream = streams_[signal];
  if (stream.state != nullptr) return stream;
  stream.state = &(*state_.mutable_signals())[signal];
  const auto make = [&](v1::DetectorName name, v1::DetectorState* state) {
    return MakeDetector(name, config_, DirectionOf(signal), *state);
  };
  if (Watches(config_, KindOf(signal)))
    stream.detector = make(config_.detector(), stream.state->mutable_detector());
  if (KindOf(signal) != v1::SIGNAL_KIND_RETURN) return stream;
  for (int d = 0; d < config_.beside_size(); ++d) {
    if (d == stream.state->beside_size()) stream.state->add_beside();
    stream.beside.push_back(make(config_.beside(d), stream.state->mutable_beside(d)));
  }
  return stream;
}

Direction DirectionOf(std::string_view signal) {
  switch (KindOf(signal)) {
    case v1::SIGNAL_KIND_OBSERVATION:
      return Direction::kEither;
    case v1::SIGNAL_KIND_CRITIC_ERROR:
      return Direction::kRise;
    default:
      return Direction::kFall;
  }
}

}  // namespace troupe
