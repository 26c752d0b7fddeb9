#include "learner/responder.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/change.h"
#include "core/log.h"
#include "core/monitor_settings.h"
#include "core/settings.h"
#include "core/sha256.h"
#include "play/algorithms.h"

namespace troupe {
namespace {

constexpr size_t kMaxChangeBytes = size_t{16} << 20;

// Of the settings that a resume may change, those that move exploration or the learning rates.
std::string RegimeOf(const v1::Config& config) {
  return Sha256(absl::StrCat(config.total_steps(), ToText(SettingsToJson(config.algorithm())),
                             ToText(SettingsToJson(config.monitor().response()))));
}

}  // namespace

Responder::Responder(const RunPlan& plan, const RunDirectory& directory, Algorithm& algorithm,
                     Progress& progress, Saver& saver, std::function<Snapshot()> take,
                     bool lost_replay)
    : plan_(plan),
      directory_(directory),
      algorithm_(algorithm),
      progress_(progress),
      saver_(saver),
      take_(std::move(take)),
      changes_(directory.changes(), kMaxChangeBytes),
      stamped_rounds_(progress.rounds) {
  const std::string before = std::exchange(progress.regime, RegimeOf(plan.config));
  if (progress.rounds > 0 && (before != progress.regime || lost_replay))
    Unsettle(lost_replay ? RefillSteps() : 0);
  Remember(0);
}

void Responder::Stamp(v1::ReportRequest& report) {
  if (report.episodes().empty()) return;
  report.set_unsettled(std::exchange(stamped_rounds_, progress_.rounds) <
                       progress_.unsettled_rounds);
}

bool Responder::Heed(Findings findings) {
  if (findings.detectors) progress_.detectors = *std::move(findings.detectors);
  // A detector that gives no shift knows no onset either.
  for (const v1::Alarm& change : findings.changes)
    Record(change, change.has_shift() ? KeepBefore(change.onset()) : "");
  if (!findings.changes.empty() && Responds(plan_.config.monitor()) &&
      progress_.rounds < plan_.total_rounds())
    Respond();
  Remember(findings.quiet_env_steps);
  return !findings.changes.empty();
}

void Responder::Remember(int64_t quiet_env_steps) {
  if (plan_.config.monitor().keep() == 0 || plan_.config.monitor().signals().empty()) return;
  if (candidate_ && StepsOf(*candidate_) < quiet_env_steps)
    safe_ = std::exchange(candidate_, std::nullopt);
  const absl::Time start = absl::Now();
  if (candidate_ || start < next_take_) return;
  candidate_ = take_();
  constexpr int kTimeBetweenTakes = 1000;  // in units of what one takes
  next_take_ = start + std::min(kTimeBetweenTakes * (absl::Now() - start), absl::Minutes(10));
}

std::string Responder::KeepBefore(const v1::Mark& onset) {
  // Just after a resume there is only the restored one, which may be a few episodes late.
  const std::optional<Snapshot>& newest =
      !safe_ || (candidate_ && StepsOf(*candidate_) < onset.env_steps()) ? candidate_ : safe_;
  if (!newest) return "";
  return saver_.SaveBeforeChange(*newest).root().lexically_relative(directory_.root());
}

void Responder::Record(const v1::Alarm& change, const std::string& kept) {
  const Json facts = ChangeToJson(change);
  LogWarning(
      DescribeChange(facts),
      kept.empty() ? "" : "; the run from before is in " + (directory_.root() / kept).string());
  CsvRow row;
  for (const auto& [name, value] : facts.items())
    row.emplace_back(name, value.is_string() ? value.get<std::string>()
                           : value.is_null() ? ""
                                             : ToText(value));
  row.emplace_back("kept", kept);
  changes_.Append({row});
}

void Responder::Respond() {
  const v1::ResponseConfig& response = plan_.config.monitor().response();
  if (response.drop_replay()) algorithm_.DropReplay();
  Arrays state = algorithm_.Save();
  for (auto& [name, array] : state) {
    // A normaliser with no mass takes the next batch's moments for its own.
    if ((response.reset_optimizers() && absl::StrContains(name, "/adam.")) ||
        (response.reset_normalizers() &&
         (name.ends_with("/normalizer.mass") || name == "rewards/greatest")))
      std::ranges::fill(array.values, 0);
  }
  if (const absl::Status status = algorithm_.Load(state); !status.ok())
    LogWarning("cannot reset anything: ", status.message());
  progress_.response_rounds = progress_.rounds;
  if (response.entropy_weight() > 0)
    Unsettle(response.exploration_steps());  // as it tells only by degrees
  Unsettle(response.drop_replay() ? RefillSteps() : 0);
  LogInfo("responded to the change at step ", progress_.rounds * plan_.round_steps());
}

void Responder::Unsettle(int64_t steps) {
  const int64_t rounds = plan_.config.policy_lag() + 2 + steps / plan_.round_steps();
  progress_.unsettled_rounds = std::max(progress_.unsettled_rounds, progress_.rounds + rounds);
}

int64_t Responder::StepsOf(const Snapshot& snapshot) const {
  return snapshot.checkpoint.progress.rounds * plan_.round_steps();
}

}  // namespace troupe
