#include "learner/monitor_link.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/log.h"
#include "core/process.h"
#include "core/rpc.h"
#include "play/scores.h"

namespace troupe {
namespace {

constexpr size_t kMaxWaitingRounds = 256;
// On a GPU, noise alone raises hundreds of alarms a second.
constexpr size_t kMaxAlarmBytes = size_t{16} << 20;

}  // namespace

MonitorLink::MonitorLink(const RunPlan& plan, const RunDirectory& directory,
                         const std::string& address, const Credentials& credentials,
                         uint64_t incarnation, Metrics& metrics)
    : plan_(plan),
      incarnation_(incarnation),
      run_(directory.name()),
      connect_([=] {
        return v1::MonitorService::NewStub(OpenChannel(address, credentials, Role::kMonitor));
      }),
      stub_(connect_()),
      dropped_(
          metrics.Counter("learner_dropped_reports_total", "Rounds that the monitor never got.")),
      alarms_(directory.alarms(), kMaxAlarmBytes),
      mailbox_(kMaxWaitingRounds, [this](const Letter& letter) { Send(letter); }) {}

void MonitorLink::Report(const Progress& progress, const Episodes& episodes) {
  if (episodes.rows() == 0) return;
  Letter letter{.first_episode = progress.episodes - episodes.rows()};
  letter.request.set_incarnation(incarnation_);
  letter.request.set_run(run_);
  letter.request.set_round(progress.rounds - 1);
  *letter.request.mutable_config() = plan_.config.monitor();
  for (const PolicySpec& policy : plan_.policies) {
    v1::Signal& signal = *letter.request.add_signals();
    signal.set_name("return/" + policy.name);
    for (int64_t episode = 0; episode < episodes.rows(); ++episode) {
      signal.add_values(static_cast<float>(PolicyReturn(episodes, episode, policy)));
    }
  }
  if (!mailbox_.Post(std::move(letter))) dropped_.Increment();
}

void MonitorLink::SayFinished() const {
  grpc::ClientContext context;
  context.set_wait_for_ready(true);
  SetTimeout(context, absl::Seconds(3));
  v1::FinishResponse response;
  const grpc::Status status = connect_()->Finish(&context, {}, &response);
  if (!status.ok()) LogWarning("cannot tell the monitor to exit: ", status.error_message());
}

void MonitorLink::Send(const Letter& letter) {
  v1::ReportResponse response;
  // Ctrl-C stops the monitor too, which is then worth neither a wait nor a warning.
  const auto leaving = [this] { return closing_ || StopRequested(); };
  while (!(away_ && leaving())) {
    grpc::ClientContext context;
    context.set_wait_for_ready(!StopRequested());
    SetTimeout(context, absl::Seconds(2));
    const absl::Status status = FromGrpc(stub_->Report(&context, letter.request, &response));
    const bool was_away = std::exchange(away_, !status.ok());
    if (away_ && !was_away && !leaving()) {
      LogWarning("training goes on without the monitor: ", status.message());
    }
    if (was_away && !away_) LogInfo("the monitor is back");
    if (absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status)) {
      stub_ = connect_();
      continue;
    }
    if (away_) dropped_.Increment();
    break;
  }

  std::vector<CsvRow> rows;
  const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  for (const v1::Alarm& alarm : response.alarms()) {
    const auto& signals = letter.request.signals();
    const auto signal = std::ranges::find(signals, alarm.signal(), &v1::Signal::name);
    if (signal == signals.end() || alarm.index() < 0 || alarm.index() >= signal->values_size() ||
        !std::ranges::all_of(alarm.detector(), is_word)) {
      continue;
    }
    rows.push_back({{"env_steps", absl::StrCat((letter.request.round() + 1) * plan_.round_steps())},
                    {"episode", absl::StrCat(letter.first_episode + alarm.index())},
                    {"signal", alarm.signal()},
                    {"detector", alarm.detector()}});
  }
  alarms_.Append(rows);
}

}  // namespace troupe
