#include "cli/match.h"

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "core/process.h"
#include "core/sha256.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

// `seat` is AGENTS=PLAYER.
absl::Status Reseat(const std::string& seat, Match& match) {
  const auto [pattern, source] =
      std::pair<std::string, std::string>(absl::StrSplit(seat, absl::MaxSplits('=', 1)));
  if (pattern.empty() || source.empty())
    return InvalidArgument("expected AGENTS=PLAYER, such as 'adversary_*=random'");
  TROUPE_ASSIGN_OR_RETURN(const std::vector<int> agents, MatchAgents(pattern, match.plan.env));
  TROUPE_ASSIGN_OR_RETURN(Player player, match.Find(source));
  match.players.push_back(std::make_shared<const Player>(std::move(player)));
  for (const int agent : agents) {
    TROUPE_RETURN_IF_ERROR(match.players.back()->For(match.plan.env, {agent}).status());
    match.seated[agent] = match.players.back().get();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Match> Match::Load(const MatchArguments& arguments) {
  for (const std::string& assignment : arguments.overrides) {
    if (absl::StartsWithIgnoreCase(assignment, "env.changes"))
      return InvalidArgument(
          "env.changes are for training; to play with other parameters, set env.params.NAME");
    if (!absl::StartsWithIgnoreCase(assignment, "env."))
      return InvalidArgument("argument \"", assignment,
                             "\": only env settings can change here, as in env.python=python3");
  }
  const RunDirectory directory = SplitSelection(arguments.run).first;
  TROUPE_ASSIGN_OR_RETURN(const StoredWeights weights, LoadStoredWeights(directory));
  Match match{.weights_sha256 = Sha256(weights.bytes)};
  // A native environment has no use for a Python, but a script that is seated here has.
  TROUPE_ASSIGN_OR_RETURN(const v1::Config stored, ReadConfig(directory.config()));
  std::vector<std::string> overrides;
  std::optional<std::string> python;
  for (const std::string& assignment : arguments.overrides) {
    constexpr std::string_view kPython = "env.python=";
    const bool for_scripts =
        !IsInPython(stored.env().name()) && absl::StartsWithIgnoreCase(assignment, kPython);
    if (for_scripts) python = assignment.substr(kPython.size());
    if (!for_scripts) overrides.push_back(assignment);
  }
  TROUPE_ASSIGN_OR_RETURN(match.plan, LoadPlanOfWeights(directory, overrides));
  match.home = match.plan.config.env();
  if (python) match.home.set_python(*python);

  TROUPE_ASSIGN_OR_RETURN(
      Player own, Player::Find(arguments.run, match.plan.env, match.home, /*trusted=*/true));
  match.players.push_back(std::make_shared<const Player>(std::move(own)));
  match.seated.assign(match.plan.env.agent_count(), &match.own());
  for (const std::string& seat : arguments.seats)
    TROUPE_RETURN_IF_ERROR(Annotate(Reseat(seat, match), "--seat " + seat));
  TROUPE_ASSIGN_OR_RETURN(match.programme, Arrange(match.plan.env, match.plan.teams, match.seated));
  return match;
}

absl::StatusOr<Player> Match::Find(const std::string& source) const {
  v1::EnvConfig here = home;
  if (IsScript(source)) {
    if (Path(here.python()).has_parent_path() && !here.python().starts_with('~'))
      here.set_python((Path(here.directory()) / here.python()).string());
    here.clear_directory();
  }
  return Player::Find(source, plan.env, here);
}

MadeEnvironment Match::MakeEnvironment(v1::EnvConfig config) const {
  if (IsInPython(config.name())) {
    config.set_state(false);
    config.set_workers(std::min(config.workers() * AvailableCpus(), plan.config.rollout().envs()));
  }
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env, troupe::MakeEnvironment(config));
  if (const std::optional<std::string> mismatch = plan.env.Mismatch(env->spec()))
    return absl::FailedPreconditionError("the environment is not the one that was trained in: " +
                                         *mismatch);
  return env;
}

}  // namespace troupe
