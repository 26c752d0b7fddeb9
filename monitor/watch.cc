#include "monitor/watch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/settings.h"
#include "core/status.h"

namespace troupe {

Watch::Watch(Metrics& metrics)
    : values_(
          metrics.Counters("monitor_values_total", "Values that a signal's detectors have seen.")),
      alarms_(metrics.Counters("monitor_alarms_total", "Alarms that a detector has raised.")),
      variance_(metrics.Gauges("monitor_ppr_variance",
                               "PPR's moving variance of the smoothed signal.")) {}

absl::StatusOr<v1::ReportResponse> Watch::Report(const v1::ReportRequest& request) {
  TROUPE_RETURN_IF_ERROR(Check(request));
  if (request.incarnation() == incarnation_ && request.round() <= round_) {
    return request.round() == round_ ? last_response_ : v1::ReportResponse();
  }
  if (request.run() != run_) StartRun(request.run());
  incarnation_ = request.incarnation();
  round_ = request.round();
  if (SettingsToJson(request.config()) != SettingsToJson(config_)) {
    config_ = request.config();
    for (auto& [signal, stream] : streams_) stream.detector = Ppr(config_.ppr());
  }

  last_response_.Clear();
  for (const v1::Signal& signal : request.signals()) {
    Stream& stream = StreamOf(signal.name());
    for (int i = 0; i < signal.values_size(); ++i) {
      if (!stream.detector.Observe(signal.values(i))) continue;
      stream.alarms.Increment();
      v1::Alarm& alarm = *last_response_.add_alarms();
      alarm.set_signal(signal.name());
      alarm.set_detector("ppr");
      alarm.set_index(i);
    }
    stream.values.Increment(signal.values_size());
    stream.variance.Set(stream.detector.variance());
  }
  return last_response_;
}

absl::Status Watch::Check(const v1::ReportRequest& request) const {
  v1::MonitorConfig checked;
  TROUPE_RETURN_IF_ERROR(BindSettings(SettingsToJson(request.config()), "monitor", {&checked}));
  if (checked.ppr().window() < 2 * checked.ppr().test_size()) {
    return InvalidArgument("PPR's window must be at least twice its test size");
  }
  size_t signals = streams_.size();
  for (const v1::Signal& signal : request.signals()) {
    if (!streams_.contains(signal.name()) &&
        (++signals > kMaxSignals || signal.name().size() > 256)) {
      return InvalidArgument("past the limit of ", kMaxSignals, " signals with names of 256 bytes");
    }
    if (!std::ranges::all_of(signal.values(), [](float value) { return std::isfinite(value); })) {
      return InvalidArgument(signal.name(), " has a value that is not finite");
    }
  }
  return absl::OkStatus();
}

void Watch::StartRun(const std::string& run) {
  for (const auto& [signal, stream] : std::exchange(streams_, {})) {
    values_.Remove(&stream.values);
    alarms_.Remove(&stream.alarms);
    variance_.Remove(&stream.variance);
  }
  run_ = run;
}

Watch::Stream& Watch::StreamOf(const std::string& signal) {
  if (const auto found = streams_.find(signal); found != streams_.end()) return found->second;
  const Stream stream{
      .detector = Ppr(config_.ppr()),
      .values = values_.Add({{"run", run_}, {"signal", signal}}),
      .alarms = alarms_.Add({{"run", run_}, {"signal", signal}, {"detector", "ppr"}}),
      .variance = variance_.Add({{"run", run_}, {"signal", signal}})};
  return streams_.emplace(signal, stream).first->second;
}

}  // namespace troupe
