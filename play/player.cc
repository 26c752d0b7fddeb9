#include "play/player.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "absl/strings/match.h"
#include "core/league_settings.h"
#include "core/log.h"
#include "core/status.h"
#include "play/run_plan.h"
#include "play/stored_pool.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

absl::StatusOr<Strategy> StrategyOf(const StoredMember& member, const EnvSpec& spec,
                                    const v1::EnvConfig& home) {
  Strategy strategy = {member.name, member.weight, member.script, Repertoire(spec.agent_count())};
  if (member.script.empty()) {
    absl::StatusOr<std::vector<PolicyWeights>> policies = DecodeWeights(member.weights);
    if (!policies.ok()) return Annotate(policies.status(), member.name);
    strategy.seats = RepertoireOf(spec, *std::move(policies));
  } else {
    TROUPE_ASSIGN_OR_RETURN(const Seat seat, ScriptedSeat(member.script, home));
    strategy.seats.assign(spec.agent_count(), seat);
  }
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    if (std::ranges::count(member.agents, spec.agent_name(agent)) == 0)
      strategy.seats[agent].reset();
  }
  return strategy;
}

// The agents of one team that one player plays.
struct Party {
  std::vector<int> agents;
  std::vector<Strategy> strategies;
};

absl::StatusOr<std::vector<Party>> PartiesOf(const EnvSpec& spec, const Teams& teams,
                                             absl::Span<const Player* const> players) {
  std::vector<Party> parties;
  for (const Team& team : teams.all) {
    for (std::vector<int> left = team.agents; !left.empty();) {
      const Player* player = players[left.front()];
      const auto others =
          std::ranges::stable_partition(left, [&](int agent) { return players[agent] == player; });
      Party& party = parties.emplace_back(Party{{left.begin(), others.begin()}});
      TROUPE_ASSIGN_OR_RETURN(party.strategies, player->For(spec, party.agents));
      left.erase(left.begin(), others.begin());
    }
  }
  return parties;
}

}  // namespace

bool Strategy::Plays(absl::Span<const int> agents) const {
  return std::ranges::all_of(agents, [this](int agent) { return seats[agent].has_value(); });
}

std::vector<PolicyWeights> Strategy::PoliciesOf(absl::Span<const int> agents) const {
  std::vector<PolicyWeights> policies;
  for (const int agent : agents) {
    const std::shared_ptr<const Policy> policy = seats[agent].value_or(Seat()).policy;
    if (policy != nullptr &&
        std::ranges::count(policies, policy->weights().name, &PolicyWeights::name) == 0)
      policies.push_back(policy->weights());
  }
  return policies;
}

absl::StatusOr<Player> Player::Find(const std::string& source, const EnvSpec& spec,
                                    const v1::EnvConfig& home, bool trusted) {
  if (IsScript(source)) {
    TROUPE_ASSIGN_OR_RETURN(const Seat seat, ScriptedSeat(source, home));
    return Player{source, {{.script = source, .seats = Repertoire(spec.agent_count(), seat)}}};
  }
  const auto [run, selection] = SplitSelection(source);
  if (!Exists(run.root())) {
    return absl::NotFoundError(
        absl::StrCat("there is no run directory ", run.root().string(),
                     "; a player is one of those, RUN_DIR@SNAPSHOT, random, "
                     "always:ACTION, script:NAME or python:FILE.py:FUNCTION"));
  }
  TROUPE_ASSIGN_OR_RETURN(StoredWeights latest, LoadStoredWeights(run));
  TROUPE_ASSIGN_OR_RETURN(const v1::Config config, ReadConfig(run.config()));
  // A run's best/ has its settings, and no pool.
  const bool mixes = YieldsMixture(config.league()) && Exists(run.standings());
  if (selection == "latest" || (selection.empty() && !mixes))
    return Player{source, {{.seats = RepertoireOf(spec, std::move(latest.policies))}}};

  TROUPE_ASSIGN_OR_RETURN(const std::vector<StoredMember> members,
                          ReadMembers(run, selection.empty() ? "mixture" : selection));
  Player player{source};
  for (const StoredMember& member : members) {
    if (!trusted && absl::StartsWithIgnoreCase(member.script, "python:")) {
      return InvalidArgument(source, " would run ", Printable(member.script),
                             "; name that yourself if you trust it, or take the run's @latest or "
                             "its snapshots, as in @main-*");
    }
    TROUPE_ASSIGN_OR_RETURN(player.strategies.emplace_back(), StrategyOf(member, spec, home));
  }
  return player;
}

std::vector<Player> Player::Split() const {
  const auto [run, selection] = SplitSelection(name);
  if (IsScript(name) || selection.find_first_of("*?[") == std::string::npos) return {*this};
  std::vector<Player> players;
  for (const Strategy& strategy : strategies) {
    const std::string own = run.root().string() + "@" + strategy.name;
    auto player = std::ranges::find(players, own, &Player::name);
    if (player == players.end()) player = players.insert(player, {own});
    player->strategies.push_back(strategy);
  }
  return players;
}

absl::StatusOr<std::vector<Strategy>> Player::For(const EnvSpec& spec,
                                                  absl::Span<const int> agents) const {
  std::vector<Strategy> able;
  double total = 0;
  for (const Strategy& strategy : strategies) {
    if (!strategy.Plays(agents)) continue;
    for (const int agent : agents)
      TROUPE_RETURN_IF_ERROR(
          Annotate(strategy.seats[agent].value_or(Seat()).CheckFits(spec, agent), name));
    total += able.emplace_back(strategy).weight;
  }
  if (able.empty()) {
    const auto lacking = std::ranges::find_if(
        agents, [this](int agent) { return !strategies.front().seats[agent]; });
    return InvalidArgument(name, ": no policy plays ", spec.agent_name(*lacking));
  }
  for (Strategy& strategy : able) strategy.weight /= total;
  return able;
}

absl::StatusOr<Programme> Arrange(const EnvSpec& spec, const Teams& teams,
                                  absl::Span<const Player* const> players) {
  TROUPE_ASSIGN_OR_RETURN(std::vector<Party> parties, PartiesOf(spec, teams, players));
  Programme programme;
  programme.draw = [parties = std::move(parties), line_up = LineUp(players.size())](
                       int /*slot*/, RandomStream random) mutable -> const LineUp& {
    for (const auto& [agents, strategies] : parties) {
      auto drawn = strategies.begin();
      for (double left = random.Uniform();
           (left -= drawn->weight) >= 0 && drawn + 1 != strategies.end();)
        ++drawn;
      for (const int agent : agents) line_up[agent] = drawn->seats[agent].value_or(Seat());
    }
    return line_up;
  };
  return programme;
}

std::optional<RealizationPlan> Realize(const GameTree& tree, const EnvSpec& spec,
                                       const Teams& teams, absl::Span<const Player* const> players,
                                       Choice choice) {
  RealizationPlan whole(tree.sequences());
  for (const auto& [agents, strategies] :
       PartiesOf(spec, teams, players).value_or(std::vector<Party>())) {
    if (agents.size() > 1 && strategies.size() > 1) return std::nullopt;
    for (const Strategy& strategy : strategies) {
      Repertoire own(players.size());
      for (const int agent : agents) own[agent] = strategy.seats[agent];
      const std::optional<RealizationPlan> plan = Realize(tree, own, choice);
      if (!plan) return std::nullopt;
      for (size_t sequence = 0; sequence < whole.size(); ++sequence)
        whole[sequence] += strategy.weight * (*plan)[sequence];
    }
  }
  return whole;
}

}  // namespace troupe
