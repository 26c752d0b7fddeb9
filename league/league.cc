#include "league/league.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <utility>

#include "core/league_settings.h"
#include "core/log.h"
#include "core/settings.h"
#include "core/sha256.h"
#include "core/status.h"
#include "league/matchmaker.h"
#include "league/opponents.h"

namespace troupe::league {
namespace {

bool Within(int index, int count) { return index >= 0 && index < count; }

absl::Status CheckCharter(const v1::Charter& charter) {
  constexpr int kMostTeams = 4096;
  const v1::LeagueConfig& config = charter.config().league();
  v1::LeagueConfig in_range;
  TROUPE_RETURN_IF_ERROR(BindSettings(SettingsToJson(config), "league", {&in_range}));

  std::set<int> sides;
  std::multiset<int> agents;
  for (const v1::Team& team : charter.teams()) {
    sides.insert(team.agents().empty() || !std::isfinite(team.handicap()) ? -1 : team.side());
    agents.insert(team.agents().begin(), team.agents().end());
  }
  if (!Within(charter.teams_size() - 2, kMostTeams) ||
      config.pool_teams() >= charter.teams_size() ||
      !std::ranges::equal(sides, std::views::iota(0, charter.sides_size())) ||
      !std::ranges::equal(agents, std::views::iota(0, charter.agents_size())))
    return InvalidArgument("the charter's teams make no sense");
  if (charter.learners().empty() ||
      !std::ranges::all_of(charter.learners(),
                           [](const auto& learner) { return learner.slots() > 0; }))
    return InvalidArgument("the charter's learners make no sense");
  return absl::OkStatus();
}

std::string SourceOf(const std::string& name, const v1::MemberConfig& member) {
  return name + ": " + ToText(SettingsToJson(member));
}

}  // namespace

absl::Status CheckReport(const v1::ConsultRequest& report) {
  const v1::Charter& charter = report.charter();
  TROUPE_RETURN_IF_ERROR(CheckCharter(charter));
  const int64_t least_player = -int64_t{charter.learners_size()} * charter.sides_size();
  const auto is_result = [&](const v1::Result& result) {
    return result.first() != result.second() &&
           std::min(result.first(), result.second()) >= least_player && result.first() != 0 &&
           result.second() != 0 && result.games() > 0 && result.points() >= 0 &&
           result.points() <= static_cast<double>(result.games()) && std::isfinite(result.margin());
  };
  const auto is_entrant = [&](const v1::Entrant& entrant) {
    return Within(entrant.side(), charter.sides_size()) &&
           Within(entrant.learner(), charter.learners_size()) && entrant.share() >= 0 &&
           entrant.share() <= 1 &&
           (entrant.has_weights() ? DecodeWeights(entrant.weights()).ok()
                                  : entrant.has_member() && IsScript(entrant.script()));
  };
  constexpr int64_t kMostSteps = int64_t{1} << 50;
  if (report.new_steps() < 0 || report.new_steps() > kMostSteps)
    return InvalidArgument("the report's steps make no sense");
  if (!std::ranges::all_of(report.results(), is_result))
    return InvalidArgument("a result makes no sense");
  if (!std::ranges::all_of(report.entrants(), is_entrant))
    return InvalidArgument("an entrant makes no sense");
  return absl::OkStatus();
}

League::League(v1::Charter charter, Archive archive)
    : charter_(std::move(charter)),
      archive_(std::move(archive)),
      pool_(charter_, archive_),
      clock_(archive_.ReadClock()),
      lineages_(charter_.learners_size()) {
  for (int learner = 0; Lineage& lineage : lineages_) lineage = archive_.ReadLineage(learner++);
}

absl::StatusOr<std::unique_ptr<League>> League::Open(const Path& path, const v1::Charter& charter) {
  TROUPE_ASSIGN_OR_RETURN(Archive archive, Archive::Open(path));
  std::unique_ptr<League> league(new League(charter, std::move(archive)));
  if (charter.has_game_tree()) {
    TROUPE_ASSIGN_OR_RETURN(league->oracle_, Oracle::For(charter));
  }

  std::set<int64_t>& unlisted = league->unlisted_;
  for (const Member& member : league->pool_.members()) {
    if (member.fixed()) unlisted.insert(member.id);
  }
  for (const auto& [name, member] : league->config().members()) {
    const std::vector<int64_t> known = league->archive_.From(SourceOf(name, member));
    if (known.empty()) league->wanted_.push_back(name);
    for (const int64_t id : known) unlisted.erase(id);
  }
  std::ranges::sort(league->wanted_);
  league->archive_.Begin(/*durable=*/true);

  // A restart alone must not put the next snapshot off.
  league->unsolved_ = league->clock_.solved_at < league->lineages_[0].last_at;
  TROUPE_RETURN_IF_ERROR(league->Settle());
  TROUPE_RETURN_IF_ERROR(league->archive_.Commit());
  return league;
}

absl::StatusOr<v1::ConsultResponse> League::Consult(const v1::ConsultRequest& report) {
  archive_.Begin(/*durable=*/report.entrants_size() > 0);
  if (archive_.NoteReport(report.incarnation(), report.serial())) Take(report);
  TROUPE_RETURN_IF_ERROR(Settle());

  v1::ConsultResponse answer;
  const RandomStream random =
      RandomStream(charter_.config().seed(), RandomUse::kMatches).Fork(clock_.steps);
  for (v1::Match& match : MakeMatches(pool_, gaps_, random)) {
    for (const int64_t player : match.players()) {
      if (!Live::Is(player) && !answer.members().contains(player))
        (*answer.mutable_members())[player] = archive_.ContentOf(player);
    }
    *answer.add_matches() = std::move(match);
  }
  for (int learner = 0; learner < charter_.learners_size(); ++learner) {
    if (const std::optional<v1::Order> order = OrderFor(learner, report.new_steps()))
      *answer.add_orders() = *order;
  }
  answer.mutable_wanted()->Assign(wanted_.begin(), wanted_.end());
  answer.set_pool_size(std::ssize(pool_.members()));
  if (exploitability_) answer.set_exploitability(*exploitability_);
  TROUPE_RETURN_IF_ERROR(archive_.Commit());
  return answer;
}

void League::Take(const v1::ConsultRequest& report) {
  clock_.steps += report.new_steps();
  for (const v1::Result& result : report.results())
    pool_.Record({result.first(), result.second()},
                 {static_cast<double>(result.games()), result.points(), result.margin()});
  for (const std::string& name : std::vector(wanted_)) TakeMember(name, report);
  for (int learner = 0; learner < charter_.learners_size(); ++learner)
    TakeSnapshots(learner, report);
}

void League::TakeMember(const std::string& name, const v1::ConsultRequest& report) {
  const v1::MemberConfig& listed = config().members().at(name);
  // A large mixture would fill the panel for ever.
  const bool on_panel =
      SolvesNash(config()) || std::ranges::count(report.entrants(), name, &v1::Entrant::member) <=
                                  int64_t{config().panel()} * charter_.sides_size();
  for (const v1::Entrant& entrant : report.entrants()) {
    if (entrant.member() != name) continue;
    const double weight = listed.held_out() || SolvesNash(config()) ? 0 : entrant.share();
    pool_.Add(
        {.side = entrant.side(),
         .born = clock_.steps,
         .weight = weight,
         .held_out = listed.held_out(),
         .on_panel = on_panel},
        {entrant.has_strategy() ? name + "." + entrant.strategy() : name, SourceOf(name, listed)},
        entrant);
    std::erase(wanted_, name);
    unsolved_ = true;
  }
}

void League::TakeSnapshots(int learner, const v1::ConsultRequest& report) {
  Lineage& lineage = lineages_[learner];
  const Lineage before = lineage;
  for (const v1::Entrant& entrant : report.entrants()) {
    if (entrant.has_member() || entrant.learner() != learner) continue;
    const auto newest_first = std::views::reverse(pool_.members());
    const auto last = std::ranges::find_if(newest_first, [&](const Member& member) {
      return member.learner == learner && member.side == entrant.side();
    });
    // A run that has finished offers its last policies each time that it is started.
    if (report.closing() && last != newest_first.end() &&
        archive_.ContentOf(last->id).weights_sha256() == Sha256(entrant.weights()))
      continue;
    const int64_t parent = before.reset || last == newest_first.end() ? 0 : last->id;
    pool_.Add({.side = entrant.side(),
               .learner = learner,
               .born = clock_.steps,
               .weight = SolvesNash(config()) ? 0.0 : 1.0},
              {.name = absl::StrCat(charter_.learners(learner).name(), "-", before.count),
               .parent = parent,
               .env_steps = report.env_steps()},
              entrant);
    if (entrant.reset())
      pool_.ForgetForms(Live{learner, entrant.side()}.Player(charter_.sides_size()));
    lineage = {before.count + 1, clock_.steps, entrant.reset()};
    archive_.SetLineage(learner, lineage);
    unsolved_ = true;
  }
}

absl::Status League::Settle() {
  if (wanted_.empty() && !unlisted_.empty()) {
    for (const int64_t id : std::exchange(unlisted_, {})) pool_.Evict(id);
    unsolved_ = true;
  }
  if (pool_.revision() != settled_revision_) {
    pool_.Trim();
    gaps_ = pool_.Gaps();
    if (oracle_) TROUPE_RETURN_IF_ERROR(oracle_->Follow(pool_, archive_));
    for (size_t gap = 0; oracle_ && config().exact_payoffs() && gap < gaps_.size(); ++gap) {
      if (const std::optional<Tally> tally = oracle_->Play(gaps_[gap], charter_))
        pool_.Record(gaps_[gap], *tally);
    }
  }
  std::erase_if(gaps_, [this](PayoffTable::Pair pair) { return pool_.IsKnown(pair); });

  if (SolvesNash(config()) && unsolved_ && gaps_.empty()) {
    pool_.SolveNash();
    clock_.solved_at = clock_.steps;
    unsolved_ = false;
  }
  if (std::exchange(settled_revision_, pool_.revision()) != pool_.revision() && oracle_)
    exploitability_ = oracle_->Exploitability(pool_);
  constexpr int kSlowSnapshots = 10;
  if (SolvesNash(config()) && unsolved_ &&
      clock_.steps - lineages_[0].last_at > kSlowSnapshots * SnapshotSteps(charter_.config()) &&
      !std::exchange(warned_of_gaps_, true)) {
    LogWarning(
        "the next best response is waiting for ", gaps_.size(),
        " payoffs; to hurry them, raise league.evaluation_share or lower league.games_per_pair");
  }
  archive_.SetClock(clock_);
  return absl::OkStatus();
}

std::optional<v1::Order> League::OrderFor(int learner, int64_t pending_steps) const {
  if (config().matchmaking() == v1::MATCHMAKING_MEMBERS) return std::nullopt;
  const Lineage& lineage = lineages_[learner];
  const v1::LearnerRole role = charter_.learners(learner).role();
  v1::Order order;
  order.set_learner(learner);
  if (lineage.count == 0 && role == v1::LEARNER_ROLE_MAIN) return order;

  // A best response has its whole time against the mixture that it is to answer.
  if (SolvesNash(config()) && unsolved_) return std::nullopt;
  const int64_t steps = clock_.steps + pending_steps - std::max(lineage.last_at, clock_.solved_at);
  const int64_t least = SnapshotSteps(charter_.config());
  if (steps < least) return std::nullopt;
  if (config().matchmaking() == v1::MATCHMAKING_ALPHASTAR && steps < 2 * least &&
      WorstWinRate(pool_, learner) <= 0.7)
    return std::nullopt;

  RandomStream random = RandomStream(charter_.config().seed(), RandomUse::kMatches)
                            .Fork(-1 - learner)
                            .Fork(lineage.count);
  order.set_reset(Restarts(config()) || role == v1::LEARNER_ROLE_MAIN_EXPLOITER ||
                  (role == v1::LEARNER_ROLE_LEAGUE_EXPLOITER && random.Uniform() < 0.25));
  return order;
}

}  // namespace troupe::league
