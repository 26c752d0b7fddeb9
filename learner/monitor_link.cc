#include "learner/monitor_link.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/attendant.h"
#include "core/log.h"
#include "core/monitor_settings.h"
#include "core/process.h"
#include "core/rpc.h"

namespace troupe {
namespace {

size_t MostWaitingRounds(const RunPlan& plan) {
  constexpr int64_t kMostWaitingSteps = 1 << 25;
  return std::clamp<int64_t>(kMostWaitingSteps / plan.round_steps(), 4, 1024);
}

// On a GPU, noise alone raises hundreds of alarms a second.
constexpr size_t kMaxAlarmBytes = size_t{16} << 20;

}  // namespace

MonitorLink::MonitorLink(const RunPlan& plan, const RunDirectory& directory,
                         const std::string& address, const Credentials& credentials,
                         uint64_t incarnation, std::string detectors, Metrics& metrics)
    : plan_(plan),
      incarnation_(incarnation),
      run_(directory.name()),
      connect_([=] {
        return v1::MonitorService::NewStub(OpenChannel(address, credentials, Role::kMonitor));
      }),

      dropped_(
          metrics.Counter("learner_dropped_reports_total", "Rounds that the monitor never got.")),
      alarms_(directory.alarms(), kMaxAlarmBytes),
      stub_(connect_()),
      detectors_(std::move(detectors)),
      mailbox_(MostWaitingRounds(plan),
               [this](v1::ReportRequest report) { Send(std::move(report)); }) {}

void MonitorLink::Report(int64_t round, v1::ReportRequest report) {
  if (report.unsettled()) last_unsettled_round_ = round;
  const v1::MonitorConfig& config = plan_.config.monitor();
  if (report.episodes().empty() || (config.signals().empty() && config.beside().empty())) return;
  report.set_incarnation(incarnation_);
  report.set_run(run_);
  report.set_round(round);

  if (!mailbox_.Post(std::move(report))) dropped_.Increment();
}

Findings MonitorLink::TakeFindings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(findings_, {});
}

void MonitorLink::Close() {
  closing_ = true;
  mailbox_.Drain();
}

void MonitorLink::SayFinished() const {
  Dismiss(Role::kMonitor, *connect_(), &v1::MonitorService::Stub::Finish);
}

void MonitorLink::Send(v1::ReportRequest report) {
  *report.mutable_config() = plan_.config.monitor();
  report.set_state(detectors_);
  // The reports that said so may have been dropped.
  if (const int64_t unsettled = last_unsettled_round_;
      answered_round_ < unsettled && unsettled < report.round())
    report.set_unsettled(true);
  std::optional<v1::ReportResponse> response = Ask(report);
  if (!response) return;
  const auto is_strange = [&](const v1::Alarm& alarm) {
    return !v1::DetectorName_IsValid(alarm.detector()) ||
           std::ranges::count(report.signals(), alarm.signal(), &v1::Signal::name) == 0;
  };
  if (std::ranges::any_of(response->changes(), is_strange) ||
      std::ranges::any_of(response->alarms(), is_strange)) {
    dropped_.Increment();
    return;
  }
  detectors_ = response->state();
  answered_round_ = report.round();

  std::vector<CsvRow> rows;
  for (const auto* alarms : {&response->changes(), &response->alarms()}) {
    for (const v1::Alarm& alarm : *alarms) {
      rows.push_back({{"env_steps", absl::StrCat(alarm.raised().env_steps())},
                      {"episode", absl::StrCat(alarm.raised().episode())},
                      {"signal", alarm.signal()},
                      {"detector", NameOf(alarm.detector())}});
    }
  }
  alarms_.Append(rows);

  const std::scoped_lock lock(mutex_);
  findings_.changes.insert(findings_.changes.end(), response->changes().begin(),
                           response->changes().end());
  findings_.detectors = detectors_;
  findings_.quiet_env_steps = response->quiet_env_steps();
}

std::optional<v1::ReportResponse> MonitorLink::Ask(const v1::ReportRequest& report) {
  // Ctrl-C stops the monitor too, which is then worth neither a wait nor a warning.
  const auto leaving = [this] { return closing_ || StopRequested(); };
  while (!(away_ && leaving())) {
    grpc::ClientContext context;
    context.set_wait_for_ready(!StopRequested());
    SetTimeout(context, absl::Seconds(2) + absl::Microseconds(report.ByteSizeLong()));
    v1::ReportResponse response;
    const absl::Status status = FromGrpc(stub_->Report(&context, report, &response));
    const bool was_away = std::exchange(away_, !status.ok());
    if (away_ && !was_away && !leaving())
      LogWarning("training goes on without the monitor: ", status.message());
    if (was_away && !away_) LogInfo("the monitor is back");
    if (status.ok()) return response;
    if (!absl::IsUnavailable(status) && !absl::IsDeadlineExceeded(status)) break;
    stub_ = connect_();
  }
  dropped_.Increment();
  return std::nullopt;
}

}  // namespace troupe
