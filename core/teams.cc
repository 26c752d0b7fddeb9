#include "core/teams.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/setting_error.h"
#include "core/status.h"
#include "troupe/v1/config.pb.h"

namespace troupe {
namespace {

std::vector<Team> ByName(const EnvSpec& spec) {
  std::vector<Team> teams;
  std::vector<Team> alone;
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    const std::string& name = spec.agent_name(agent);
    const std::string stem = name.substr(0, name.find_last_not_of("0123456789_- ") + 1);
    auto team = std::ranges::find(teams, stem, &Team::name);
    if (team == teams.end()) team = teams.insert(team, {stem});
    team->agents.push_back(agent);
    alone.push_back({name, {agent}});
  }
  return teams.size() > 1 ? teams : alone;
}

absl::StatusOr<std::vector<Team>> AsGiven(const v1::LeagueConfig& league, const EnvSpec& spec) {
  std::vector<Team> teams;
  std::map<int, std::string> taken;
  for (const auto& [name, given] :
       std::map<std::string, v1::TeamConfig>(league.teams().begin(), league.teams().end())) {
    const std::string key = JoinKey("league.teams", name);
    Team& team = teams.emplace_back(Team{.name = name, .handicap = given.handicap()});
    TROUPE_ASSIGN_OR_RETURN(
        team.agents,
        MatchAgents(std::vector(given.agents().begin(), given.agents().end()), spec, key));
    for (const int agent : team.agents) {
      if (taken.emplace(agent, name).second) continue;
      return SettingError(key, spec.agent_name(agent), " is in both \"", taken[agent], "\" and \"",
                          name, "\"; give it one team");
    }
  }
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    if (!taken.contains(agent))
      return SettingError("league.teams", spec.agent_name(agent),
                          " has no team; add it to one under league.teams");
  }
  return teams;
}

}  // namespace

std::vector<int> Teams::AgentsOf(int side) const {
  std::vector<int> agents;
  for (const Team& team : all) {
    if (team.side == side) agents.insert(agents.end(), team.agents.begin(), team.agents.end());
  }
  std::ranges::sort(agents);
  return agents;
}

absl::StatusOr<Teams> MapTeams(const v1::Config& config, const EnvSpec& spec,
                               absl::Span<const PolicySpec> policies) {
  Teams teams;
  TROUPE_ASSIGN_OR_RETURN(
      teams.all, config.league().teams().empty() ? ByName(spec) : AsGiven(config.league(), spec));
  std::ranges::sort(teams.all, {}, [](const Team& team) { return team.agents.front(); });

  // Each policy is labelled with the first one that teams link it to.
  std::vector<size_t> policy_of(spec.agent_count());
  for (size_t p = 0; p < policies.size(); ++p) {
    for (const int agent : policies[p].agents) policy_of[agent] = p;
  }
  std::vector<size_t> labels(policies.size());
  std::iota(labels.begin(), labels.end(), 0);
  const auto label_of = [&](int agent) { return labels[policy_of[agent]]; };
  for (const Team& team : teams.all) {
    for (const int agent : team.agents) {
      const auto [lower, higher] = std::minmax({label_of(agent), label_of(team.agents.front())});
      std::ranges::replace(labels, higher, lower);
    }
  }
  for (Team& team : teams.all) {
    const std::string& side = policies[label_of(team.agents.front())].name;
    team.side = static_cast<int>(std::ranges::find(teams.sides, side) - teams.sides.begin());
    if (team.side == std::ssize(teams.sides)) teams.sides.push_back(side);
  }
  return teams;
}

}  // namespace troupe
