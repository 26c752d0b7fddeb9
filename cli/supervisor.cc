#include "cli/supervisor.h"

#include <algorithm>
#include <csignal>
#include <optional>

#include "absl/time/clock.h"
#include "core/address.h"
#include "core/json.h"
#include "core/league_settings.h"
#include "core/log.h"
#include "core/process.h"
#include "core/status.h"
#include "envs/registry.h"

namespace troupe {
namespace {

// In a row, with no progress between them.
constexpr int kMaxDeaths = 5;

}  // namespace

int ActorCount(const v1::Config& config) {
  const int slots = config.rollout().envs();
  if (config.actors() > 0) return std::min(config.actors(), slots);
  const int least_slots = IsInPython(config.env().name()) ? 1 : 16;
  return std::clamp(slots / least_slots, 1, AvailableCpus());
}

Supervisor::Supervisor(const ClaimedRun& run) : run_(run) {
  services_.push_back({.name = "monitor"});
  services_.push_back({.name = "league"});
  services_.push_back({.name = "learner"});
  const int actors = ActorCount(run.plan.config);
  for (int i = 0; i < actors; ++i) services_.push_back({.name = absl::StrCat("actor-", i)});
}

absl::Status Supervisor::Tend() {
  bool announced = false;
  for (size_t index = 0; index < services_.size() && !done_; ++index) {
    Service& service = services_[index];
    if (service.process == nullptr) {
      TROUPE_RETURN_IF_ERROR(StartIfDue(index));
    } else if (const std::optional<std::string> line = service.process->PollAnnouncement()) {
      const Json addresses = Json::parse(*line);
      service.address = addresses.value("address", "");
      service.metrics_address = addresses.value("metrics", "");
      announced = true;
    } else if (const std::optional<Exit> exit = service.process->PollExit()) {
      TROUPE_RETURN_IF_ERROR(Bury(index, *exit));
    }
  }
  if (announced) {
    if (const absl::Status status = WriteDirectory(); !status.ok()) LogWarning(status.message());
  }
  return absl::OkStatus();
}

void Supervisor::NoteProgress() {
  for (size_t index = kLeague; index < services_.size(); ++index) services_[index].deaths = 0;
}

void Supervisor::Stop() {
  if (std::exchange(stopping_, true)) return;
  const std::unique_ptr<ChildProcess>& learner = services_[kLearner].process;
  if (learner == nullptr) {
    done_ = true;
  } else {
    learner->Signal(SIGTERM);
  }
}

std::vector<std::string> Supervisor::Command(size_t index) const {
  const Service& service = services_[index];
  const auto or_any = [](const std::string& known) {
    return known.empty() ? std::string(kAnyLocalPort) : known;
  };
  const Path credentials = run_.directory.credentials();
  if (index == kLearner) {
    // Waiting for all keeps leases fixed. After a restart that is lost anyway, and one may be
    // frozen.
    const int quorum =
        service.address.empty() ? static_cast<int>(services_.size() - kLearner - 1) : 1;
    return LearnerCommand(run_.directory, {.credentials = credentials,
                                           .address = or_any(service.address),
                                           .metrics_address = or_any(service.metrics_address),
                                           .monitor_address = services_[kMonitor].address,
                                           .league_address = services_[kLeague].address,
                                           .quorum = quorum,
                                           .supervised = true});
  }
  const bool actor = index > kLearner;
  std::vector<std::string> command = {
      OwnProgram().string(), actor ? "actor" : service.name,
      actor ? "--learner=" + learner_address() : "--listen=" + or_any(service.address),
      "--credentials=" + credentials.string(), "--metrics=" + or_any(service.metrics_address)};
  if (index == kLeague) command.push_back("--folder=" + run_.directory.league().string());
  return command;
}

absl::Status Supervisor::StartIfDue(size_t index) {
  Service& service = services_[index];
  const bool league = HasLeague(run_.plan.config);
  const auto is_up = [&](size_t other) { return !services_[other].address.empty(); };
  const bool waiting = index > kLearner    ? !is_up(kLearner)
                       : index == kLearner ? !is_up(kMonitor) || (league && !is_up(kLeague))
                                           : index == kLeague && !league;
  if (stopping_ || waiting || absl::Now() < service.start_at) return absl::OkStatus();
  TROUPE_ASSIGN_OR_RETURN(
      service.process,
      ChildProcess::Start(Command(index), index == kLearner ? &run_.lock : nullptr));
  return absl::OkStatus();
}

absl::Status Supervisor::Bury(size_t index, const Exit& exit) {
  Service& service = services_[index];
  service.process.reset();
  const std::string report = absl::StrCat(service.name, " ", exit.Describe());
  if (index == kLearner && (exit.ok() || stopping_)) {
    done_ = true;
    // A stop that comes before the learner can catch it loses nothing.
    return exit.ok() || exit.signal == SIGTERM || exit.signal == SIGINT
               ? absl::OkStatus()
               : absl::AbortedError(report);
  }
  if (stopping_) return absl::OkStatus();
  if (exit.ok()) {
    // Actors leave when training finishes, a moment before the learner does.
    service.start_at = absl::Now() + absl::Seconds(3);
    return absl::OkStatus();
  }
  // Training does not need the monitor, so once it has worked it is only tried less and less often.
  const bool needed = index != kMonitor || service.address.empty();
  if (needed && exit.code == kExitUserMistake) {
    return absl::FailedPreconditionError(service.name + " could not go on; see above");
  }
  if (++service.deaths >= kMaxDeaths && needed) {
    return absl::AbortedError(absl::StrCat(report, ", and has failed ", kMaxDeaths,
                                           " times with no progress between; giving up"));
  }
  LogWarning(report, "; starting it again");
  service.start_at = absl::Now() + absl::Milliseconds(50) * (1 << std::min(service.deaths, 10));
  return absl::OkStatus();
}

absl::Status Supervisor::WriteDirectory() const {
  Json listing = Json::object();
  for (const Service& service : services_) {
    if (service.process == nullptr || service.metrics_address.empty()) continue;
    listing[service.name] = {{"pid", service.process->pid()}, {"metrics", service.metrics_address}};
    if (!service.address.empty()) listing[service.name]["address"] = service.address;
  }
  return ReplaceFile(run_.directory.services(), ToText(listing, 2) + "\n");
}

}  // namespace troupe
