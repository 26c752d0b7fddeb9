#include "learner/league/campaign.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "core/league_settings.h"
#include "core/log.h"
#include "core/status.h"
#include "play/league_plan.h"

namespace troupe {
namespace {

constexpr Quantity kOwnReturn = {
    "own_return", "The mean return of the teams that a learner played, in one round."};
constexpr Quantity kWinRate = {
    "win_rate", "A learner's share of wins against others in one round, with a draw as a half."};
constexpr Quantity kPoolSize = {"pool_size", "The league's snapshots and fixed members."};
constexpr Quantity kExploitability = {
    "exploitability", "What a best response would gain, averaged over the players."};

}  // namespace

Campaign::Campaign(const RunPlan& plan, Referee referee, Contenders& contenders, Progress& progress,
                   LeagueLine& line, bool punctual, std::function<void()> on_lost_pool)
    : plan_(plan),
      contenders_(contenders),
      progress_(progress),
      line_(line),
      punctual_(punctual),
      on_lost_pool_(std::move(on_lost_pool)),
      learners_(LearnersOf(plan.config)),
      usher_(plan, std::move(referee), contenders.size()),
      pool_size_(progress.rounds > 0 ? 1 : 0) {}

absl::StatusOr<bool> Campaign::Open(const std::function<bool()>& stop) {
  // The first answer says what the pool lacks, and the second has line-ups with that in them.
  std::vector<v1::Entrant> entrants;
  for (int report = 0; report < 2; ++report) {
    line_.Post({.env_steps = env_steps(), .entrants = std::move(entrants)});
    const absl::Status status = AwaitLeague(stop);
    if (!status.ok() && stop()) return false;
    TROUPE_RETURN_IF_ERROR(Annotate(status, "the league"));
    TROUPE_ASSIGN_OR_RETURN(entrants, Heed());
  }
  line_.Post({.env_steps = env_steps(), .entrants = std::move(entrants)});
  return true;
}

std::shared_ptr<const Publication> Campaign::Publish(float exploration) const {
  auto publication = std::make_shared<Publication>(
      Publication{.version = progress_.rounds, .exploration = exploration, .card = card_});
  for (int learner = 0; learner < contenders_.size(); ++learner)
    publication->Add(contenders_.PoliciesOf(learner));
  return publication;
}

absl::Status Campaign::AfterUpdate(Verdicts verdicts, std::vector<Measurement>& measurements) {
  if (punctual_) line_.Await(absl::Minutes(1)).IgnoreError();
  TROUPE_ASSIGN_OR_RETURN(std::vector<v1::Entrant> entrants, Heed());
  line_.Post({plan_.round_steps(), env_steps(), std::move(verdicts.results), std::move(entrants)});

  const std::vector<std::string>& sides = plan_.teams.sides;
  for (auto own = verdicts.own.begin(); const v1::Learner& learner : learners_) {
    for (const std::string& side : sides) {
      const std::string name = sides.size() > 1 ? learner.name() + "/" + side : learner.name();
      measurements.push_back({kOwnReturn, name, own->returns / own->episodes});
      measurements.push_back({kWinRate, name, own->points / own->games});
      ++own;
    }
  }
  measurements.push_back({kPoolSize, "all", pool_size_});
  if (HasExactPayoffs(plan_)) measurements.push_back({kExploitability, "mixture", exploitability_});
  return absl::OkStatus();
}

void Campaign::Close(const std::function<bool()>& stop) {
  if (card_ == nullptr) return;
  const bool finished = progress_.rounds >= plan_.total_rounds();
  LeagueLine::Report last = {.env_steps = env_steps(), .closing = true};
  if (finished && plan_.config.league().matchmaking() != v1::MATCHMAKING_MEMBERS) {
    // Two snapshots of one learner must not be added together into one report.
    AwaitLeague(stop).IgnoreError();
    AddSnapshots(v1::Order(), last.entrants);
  }
  line_.Post(std::move(last));
  const absl::Status status = finished ? AwaitLeague(stop) : line_.Await(absl::Seconds(10));
  if (!status.ok()) LogWarning("the league has missed the last results: ", status.message());
  if (const std::optional<LeagueLine::Answer> answer = line_.Take();
      answer && answer->response.has_standings())
    progress_.standings = std::make_shared<const v1::Standings>(answer->response.standings());
}

absl::StatusOr<std::vector<v1::Entrant>> Campaign::Heed() {
  std::vector<v1::Entrant> entrants;
  const std::optional<LeagueLine::Answer> answer = line_.Take();
  if (!answer) return entrants;
  const v1::ConsultResponse& response = answer->response;
  card_ = answer->card;
  const auto pool_size = static_cast<double>(response.pool_size());
  if (pool_size < pool_size_) on_lost_pool_();
  // It does fall when a resume replaces fixed members.
  pool_size_ = response.wanted().empty() ? pool_size : 0;
  exploitability_ = response.has_exploitability() ? response.exploitability() : NAN;
  if (response.has_standings())
    progress_.standings = std::make_shared<const v1::Standings>(response.standings());

  for (const std::string& member : response.wanted()) {
    if (!plan_.config.league().members().contains(member)) continue;
    TROUPE_ASSIGN_OR_RETURN(std::vector<v1::Entrant> own, EntrantsOf(plan_, member));
    std::ranges::move(own, std::back_inserter(entrants));
  }
  for (v1::Order order : response.orders()) {
    if (order.learner() < 0 || order.learner() >= contenders_.size()) continue;
    // The last policies are not thrown away at the very end.
    if (progress_.rounds >= plan_.total_rounds()) order.clear_reset();
    AddSnapshots(order, entrants);
    if (order.reset()) TROUPE_RETURN_IF_ERROR(contenders_.Reset(order.learner()));
  }
  return entrants;
}

void Campaign::AddSnapshots(const v1::Order& order, std::vector<v1::Entrant>& entrants) const {
  const std::vector<PolicyWeights> policies = contenders_.PoliciesOf(order.learner());
  for (int side = 0; side < std::ssize(plan_.teams.sides); ++side) {
    const std::vector<int> agents = plan_.teams.AgentsOf(side);
    std::vector<PolicyWeights> own;
    for (size_t p = 0; p < policies.size(); ++p) {
      if (std::ranges::binary_search(agents, plan_.policies[p].agents.front()))
        own.push_back(policies[p]);
    }
    v1::Entrant& entrant = entrants.emplace_back();
    entrant.set_side(side);
    entrant.set_learner(order.learner());
    entrant.set_reset(order.reset());
    entrant.set_weights(EncodeWeights(own));
  }
}

absl::Status Campaign::AwaitLeague(const std::function<bool()>& stop) {
  constexpr absl::Duration kPause = absl::Milliseconds(50);
  for (absl::Time warn_at = absl::Now() + absl::Seconds(10);; absl::SleepFor(kPause)) {
    absl::Status status = line_.Await(absl::Seconds(1));
    if (stop() || !(absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status))) return status;
    if (absl::Now() < warn_at) continue;
    LogWarning("waiting for the league: ", status.message());
    warn_at = absl::Now() + absl::Minutes(1);
  }
}

}  // namespace troupe
