#include "play/league_plan.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "core/league_settings.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "play/algorithms.h"
#include "play/player.h"
#include "play/referee.h"

namespace troupe {
namespace {

constexpr int kMostStrategies = 512;  // for the nash meta-solver

absl::StatusOr<std::vector<int>> AgentsOf(const v1::MemberConfig& member, const EnvSpec& spec,
                                          const std::string& key) {
  return MatchAgents(std::vector(member.agents().begin(), member.agents().end()), spec, key);
}

// As far as they can be checked without other runs, which a stored run no longer needs.
absl::Status CheckMembers(const RunPlan& plan) {
  constexpr size_t kMostMembers = 256;
  const v1::LeagueConfig& league = plan.config.league();
  if (league.members().size() > kMostMembers)
    return SettingError("league.members", "league.members may have at most ", kMostMembers,
                        " entries");
  const std::vector<v1::Learner> learners = LearnersOf(plan.config);
  bool any_opponent = false;
  for (const auto& [name, member] : league.members()) {
    const std::string key = JoinKey("league.members", name);
    const auto is_snapshot = [&own = name](const v1::Learner& learner) {
      return own.starts_with(learner.name() + "-");
    };
    if (!IsPlainName(name) || name == "latest" || name == "mixture" ||
        std::ranges::any_of(learners, is_snapshot)) {
      return SettingError(key,
                          "a member's name is a letter and then up to 63 letters, digits, _ or -, "
                          "and is not latest, "
                          "mixture or a snapshot's; rename \"",
                          name, "\"");
    }
    TROUPE_RETURN_IF_ERROR(IsScript(member.player()) ? EntrantsOf(plan, name).status()
                                                     : AgentsOf(member, plan.env, key).status());
    any_opponent |= !member.held_out();
  }
  if (any_opponent || league.matchmaking() != v1::MATCHMAKING_MEMBERS) return absl::OkStatus();
  return SettingError(
      "league.matchmaking",
      "there is nobody to play; add one to league.members, as in {bot: {player: random}}");
}

absl::Status CheckNash(const RunPlan& plan) {
  const v1::LeagueConfig& league = plan.config.league();
  if (plan.teams.sides.size() > 2) {
    return SettingError("league.meta_solver",
                        "the nash meta-solver takes one or two sides, and this game has ",
                        plan.teams.sides.size(), "; set league.meta_solver to uniform");
  }
  if (league.capacity() > kMostStrategies)
    return SettingError("league.capacity", "the nash meta-solver takes a league.capacity of up to ",
                        kMostStrategies);
  const bool exact =
      league.exact_payoffs() && HasExactPayoffs(plan) && !HasPythonMembers(plan.config);
  if (!exact && (league.evaluation_share() == 0 || plan.config.rollout().envs() < 2)) {
    return SettingError(
        "league.evaluation_share",
        "the nash meta-solver needs evaluation matches; raise league.evaluation_share above 0, "
        "and rollout.envs above 1");
  }
  return absl::OkStatus();
}

// Returns and critics' errors move whenever the opponents change.
absl::Status BlindMonitor(v1::MonitorConfig& monitor) {
  const auto is_moved = [](int signal) { return signal != v1::SIGNAL_KIND_OBSERVATION; };
  const bool as_by_default = monitor.signals_size() == v1::SignalKind_MAX;
  if (!as_by_default && std::ranges::any_of(monitor.signals(), is_moved)) {
    return SettingError("monitor.signals",
                        "a league's opponents move returns and critics' errors, so only "
                        "observation can be watched; "
                        "remove monitor.signals");
  }
  google::protobuf::erase_if(*monitor.mutable_signals(), is_moved);
  monitor.clear_beside();
  return absl::OkStatus();
}

}  // namespace

std::vector<v1::Learner> LearnersOf(const v1::Config& config) {
  const v1::LeagueConfig& league = config.league();
  std::vector<v1::Learner> learners;
  const auto add = [&](const char* name, v1::LearnerRole role, int count) {
    for (int number = 1; number <= count; ++number) {
      learners.emplace_back().set_name(count > 1 ? absl::StrCat(name, "_", number) : name);
      learners.back().set_role(role);
    }
  };
  add("main", v1::LEARNER_ROLE_MAIN, 1);
  if (league.matchmaking() == v1::MATCHMAKING_ALPHASTAR) {
    add("main_exploiter", v1::LEARNER_ROLE_MAIN_EXPLOITER, league.main_exploiters());
    add("league_exploiter", v1::LEARNER_ROLE_LEAGUE_EXPLOITER, league.league_exploiters());
  }
  const int slots = config.rollout().envs();
  const auto exploiters = static_cast<int>(learners.size() - 1);
  const int each = static_cast<int>(slots * league.exploiter_share()) / std::max(1, exploiters);
  for (v1::Learner& learner : learners) learner.set_slots(each);
  learners.front().set_slots(slots - exploiters * each);
  return learners;
}

RunPlan PlanOfLearner(const RunPlan& plan, const v1::Learner& learner) {
  RunPlan own = plan;
  own.config.mutable_rollout()->set_envs(learner.slots());
  own.config.set_total_steps(plan.total_rounds() * own.round_steps());
  const auto share_of = [&](int whole) {
    return static_cast<int>(
        std::ceil(1.0 * whole * learner.slots() / plan.config.rollout().envs()));
  };
  v1::ReplayConfig& replay = *own.config.mutable_algorithm()->mutable_replay();
  replay.set_steps(share_of(replay.steps()));
  replay.set_warmup_steps(share_of(replay.warmup_steps()));
  replay.set_megabytes(share_of(replay.megabytes()));
  return own;
}

bool Resets(const v1::Config& config) {
  return Restarts(config.league()) || LearnersOf(config).size() > 1;
}

bool HasExactPayoffs(const RunPlan& plan) {
  return plan.env.Has(Ability::kGameTree) && plan.env.agent_count() == 2 &&
         plan.config.env().changes().empty() &&
         absl::EqualsIgnoreCase(plan.config.league().score(), "return");
}

bool HasPythonMembers(const v1::Config& config) {
  return std::ranges::any_of(config.league().members(), [](const auto& member) {
    return absl::StartsWithIgnoreCase(member.second.player(), "python:");
  });
}

absl::Status FitLeague(RunPlan& plan) {
  const v1::LeagueConfig& league = plan.config.league();
  if (plan.teams.size() < 2) {
    return SettingError(league.teams().empty() ? "league.matchmaking" : "league.teams",
                        "a league needs at least two teams to play each other, and ", plan.env.name,
                        " has one");
  }
  if (league.pool_teams() >= plan.teams.size()) {
    return SettingError("league.pool_teams", "of ", plan.teams.size(),
                        " teams the learner needs one; lower league.pool_teams");
  }
  if (LearnersOf(plan.config).back().slots() == 0) {
    return SettingError(
        "league.exploiter_share",
        "an exploiter would have no environment; raise rollout.envs or league.exploiter_share");
  }
  TROUPE_RETURN_IF_ERROR(Referee::For(league.score(), plan.env, plan.teams).status());
  TROUPE_RETURN_IF_ERROR(CheckMembers(plan));
  if (const int warmup = plan.config.algorithm().replay().warmup_steps();
      Replays(plan.config.algorithm()) && Resets(plan.config) &&
      SnapshotSteps(plan.config) <= warmup) {
    return SettingError(
        "league.snapshot_steps", "a learner that is reset every ", SnapshotSteps(plan.config),
        " steps would never get past its replay's ", warmup,
        " of warm-up; raise league.snapshot_steps, or lower algorithm.replay.warmup_steps");
  }
  if (SolvesNash(league)) TROUPE_RETURN_IF_ERROR(CheckNash(plan));
  return BlindMonitor(*plan.config.mutable_monitor());
}

v1::Charter CharterOf(const RunPlan& plan) {
  v1::Charter charter;
  *charter.mutable_config() = plan.config;
  for (int agent = 0; agent < plan.env.agent_count(); ++agent)
    charter.add_agents(plan.env.agent_name(agent));
  for (const Team& team : plan.teams.all) {
    v1::Team& entry = *charter.add_teams();
    entry.set_name(team.name);
    entry.set_side(team.side);
    entry.mutable_agents()->Assign(team.agents.begin(), team.agents.end());
    entry.set_handicap(team.handicap);
  }
  charter.mutable_sides()->Assign(plan.teams.sides.begin(), plan.teams.sides.end());
  for (const v1::Learner& learner : LearnersOf(plan.config)) *charter.add_learners() = learner;
  charter.set_one_team_learns(TraitsOf(plan.config.algorithm()).mixing != Mixing::kNone);
  charter.set_has_game_tree(HasExactPayoffs(plan));
  return charter;
}

absl::StatusOr<std::vector<v1::Entrant>> EntrantsOf(const RunPlan& plan,
                                                    const std::string& member) {
  const v1::MemberConfig& config = plan.config.league().members().at(member);
  const std::string key = JoinKey("league.members", member);
  const absl::StatusOr<Player> player = Player::Find(config.player(), plan.env, plan.config.env());
  if (!player.ok()) return SettingError(key, key, ": ", player.status().message());
  TROUPE_ASSIGN_OR_RETURN(const std::vector<int> chosen, AgentsOf(config, plan.env, key));

  std::vector<v1::Entrant> entrants;
  absl::Status unfit;
  for (int side = 0; side < std::ssize(plan.teams.sides); ++side) {
    const std::vector<int> agents = plan.teams.AgentsOf(side);
    if (!chosen.empty() && std::ranges::find_first_of(agents, chosen) == agents.end()) continue;
    const absl::StatusOr<std::vector<Strategy>> strategies = player->For(plan.env, agents);
    unfit.Update(strategies.status());
    if (strategies.ok() && SolvesNash(plan.config.league()) &&
        std::ssize(*strategies) > kMostStrategies)
      return SettingError(key, key, " has ", strategies->size(),
                          " strategies, and the nash meta-solver takes ", kMostStrategies);
    for (const Strategy& strategy : strategies.value_or(std::vector<Strategy>())) {
      v1::Entrant& entrant = entrants.emplace_back();
      entrant.set_side(side);
      entrant.set_member(member);
      if (player->strategies.size() > 1) entrant.set_strategy(strategy.name);
      entrant.set_share(strategy.weight);
      strategy.script.empty() ? entrant.set_weights(EncodeWeights(strategy.PoliciesOf(agents)))
                              : entrant.set_script(strategy.script);
    }
  }
  if (!unfit.ok() && (entrants.empty() || !chosen.empty()))
    return SettingError(key, key, ": ", unfit.message());
  return entrants;
}

}  // namespace troupe
