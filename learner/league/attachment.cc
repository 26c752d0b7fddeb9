#include "learner/league/attachment.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/league_settings.h"
#include "core/log.h"
#include "core/status.h"
#include "play/league_plan.h"

namespace troupe {

LeagueAttachment::LeagueAttachment(const RunPlan& plan, const LearnerOptions& options,
                                   const Credentials& credentials)
    : plan_(plan), options_(options), link_(options.league_address, credentials) {}

absl::StatusOr<std::unique_ptr<Algorithm>> LeagueAttachment::MakeAlgorithm() {
  if (!HasLeague(plan_.config)) return troupe::MakeAlgorithm(plan_);
  if (options_.league_address.empty())
    return InvalidArgument(
        "this run has a league; start `troupe league`, and give its address as --league");
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Contenders> contenders,
                          Contenders::Make(plan_, troupe::MakeAlgorithm));
  contenders_ = contenders.get();
  return contenders;
}

absl::Status LeagueAttachment::Connect(Progress& progress, uint64_t incarnation, Metrics& metrics) {
  if (contenders_ == nullptr) return absl::OkStatus();
  if (progress.pool.empty()) progress.pool = absl::StrFormat("%016x", incarnation);
  pool_ = progress.pool;
  v1::Charter charter = CharterOf(plan_);
  charter.set_pool(pool_);
  charter.set_run(RunDirectory(options_.run_directory).name());
  TROUPE_ASSIGN_OR_RETURN(Referee referee,
                          Referee::For(plan_.config.league().score(), plan_.env, plan_.teams));
  LeagueLine& line = line_.emplace(std::move(charter), incarnation, link_.Calls(), metrics);
  campaign_.emplace(plan_, std::move(referee), *contenders_, progress, line,
                    /*punctual=*/options_.supervised, [this] { NoteLostPool(); });
  return absl::OkStatus();
}

absl::Status LeagueAttachment::ReadPool(
    absl::FunctionRef<bool(const Path&, std::string_view)> take) const {
  if (pool_.empty()) return absl::OkStatus();
  const Path path = PoolFile(RunDirectory("").league(), pool_);
  bool begun = false;
  const absl::Status status = link_.CopyPool(pool_, [&](std::string_view part) {
    begun = true;
    return take(path, part);
  });
  // The rest of the run is worth having while the league is away.
  return begun ? status : absl::OkStatus();
}

void LeagueAttachment::FetchPool() const {
  if (pool_.empty() || options_.supervised) return;
  const absl::Status status =
      link_.SavePool(pool_, PoolFile(RunDirectory(options_.run_directory).league(), pool_));
  if (!status.ok()) LogWarning(status.message(), "; the league still has it");
}

void LeagueAttachment::NoteLostPool() const {
  const Path copy = PoolFile(RunDirectory(options_.run_directory).league(), pool_);
  const Path kept = absl::StrCat(copy.string(), ".", absl::ToUnixSeconds(absl::Now()));
  std::error_code error;
  if (!options_.supervised) std::filesystem::rename(copy, kept, error);
  LogWarning(
      "the league has lost this run's pool, which so starts again; to have it back, stop the run "
      "and the league, and put ",
      Exists(kept) ? kept.string() : "any copy that you have", " in the league's folder as ",
      copy.filename().string());
}

void LeagueAttachment::SayFinished() const {
  if (!options_.league_address.empty()) link_.SayFinished();
}

}  // namespace troupe
