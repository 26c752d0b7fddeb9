#include "monitor/desk.h"

#include <algorithm>
#include <cmath>

#include "absl/time/clock.h"
#include "core/monitor_settings.h"
#include "core/status.h"

namespace troupe {

Desk::Desk(Metrics& metrics)
    : values_(metrics.Counters("monitor_values_total",
                               "Episodes that a signal has been reported for.")),
      alarms_(metrics.Counters("monitor_alarms_total", "Alarms that a detector has raised.")),
      evidence_(
          metrics.Gauges("monitor_evidence_ratio",
                         "The main detector's statistic over its threshold. Past 1 is a change.")),
      variance_(
          metrics.Gauges("monitor_ppr_variance", "PPR's moving variance of the smoothed signal.")),
      change_time_(metrics.Gauges("monitor_change_timestamp_seconds",
                                  "When a signal's last change was found.")),
      change_onset_(metrics.Gauges("monitor_change_onset_env_steps", "When in the run it began.")),
      change_size_(metrics.Gauges("monitor_change_deviations",
                                  "How far it moved the signal, in standard deviations.")) {}

absl::StatusOr<v1::ReportResponse> Desk::Answer(const v1::ReportRequest& report) {
  TROUPE_RETURN_IF_ERROR(Watch::Check(report));
  series_.SetRun(report.run());
  Watch watch(report.config(), report.state());
  v1::ReportResponse response = watch.Observe(report, absl::Now());
  response.set_state(watch.state());
  if (report.incarnation() != counted_.first || report.round() > counted_.second) {
    counted_ = {report.incarnation(), report.round()};
    Count(report, response);
    Show(watch);
  }
  return response;
}

void Desk::Count(const v1::ReportRequest& report, const v1::ReportResponse& response) {
  for (const v1::Signal& signal : report.signals())
    series_(values_, {{"signal", signal.name()}}).Increment(signal.values_size());
  for (const auto* alarms : {&response.changes(), &response.alarms()}) {
    for (const v1::Alarm& alarm : *alarms)
      series_(alarms_, {{"signal", alarm.signal()}, {"detector", NameOf(alarm.detector())}})
          .Increment();
  }
}

void Desk::Show(const Watch& watch) {
  for (const auto& [signal, stream] : watch.streams()) {
    const prometheus::Labels labels = {{"signal", signal}};
    const auto show = [&](v1::DetectorName name, const v1::DetectorState& state) {
      // From 0, or else Prometheus would miss the first.
      series_(alarms_, {{"signal", signal}, {"detector", NameOf(name)}});
      if (name == v1::DETECTOR_NAME_PPR) series_(variance_, labels).Set(state.ppr().variance());
    };
    for (int d = 0; d < std::ssize(stream.beside); ++d)
      show(watch.config().beside(d), stream.state->beside(d));
    if (stream.detector == nullptr) continue;
    show(watch.config().detector(), stream.state->detector());
    series_(evidence_, labels).Set(stream.detector->statistic() / stream.detector->threshold());
    if (!stream.state->has_last_change()) continue;
    const v1::Alarm& change = stream.state->last_change();
    series_(change_size_, labels).Set(change.has_shift() ? change.shift().deviations() : NAN);
    series_(change_onset_, labels).Set(static_cast<double>(change.onset().env_steps()));
    series_(change_time_, labels)
        .Set(static_cast<double>(stream.state->last_change_unix_seconds()));
  }
}

}  // namespace troupe
