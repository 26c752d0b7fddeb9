#include "cli/match.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "core/process.h"
#include "core/sha256.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

// `seat` is AGENTS=random or AGENTS=RUN_DIR. `players` gets what follows the sign.
absl::Status Reseat(const std::string& seat, const EnvSpec& spec, LineUp& line_up,
                    std::vector<std::string>& players) {
  const auto [pattern, player] =
      std::pair<std::string, std::string>(absl::StrSplit(seat, absl::MaxSplits('=', 1)));
  if (pattern.empty() || player.empty())
    return InvalidArgument(
        "expected AGENTS=random or AGENTS=RUN_DIR, such as 'adversary_*=random'");
  TROUPE_ASSIGN_OR_RETURN(const std::vector<int> agents, MatchAgents(pattern, spec));
  for (const int agent : agents) {
    line_up[agent] = {};
    players[agent] = player;
  }
  if (absl::EqualsIgnoreCase(player, "random")) return absl::OkStatus();
  TROUPE_ASSIGN_OR_RETURN(StoredWeights weights, LoadStoredWeights(RunDirectory(player)));
  return SeatByName(spec, std::move(weights.policies), agents, line_up);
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
  const RunDirectory directory(arguments.run_directory);
  TROUPE_ASSIGN_OR_RETURN(StoredWeights weights, LoadStoredWeights(directory));
  Match match{.weights_sha256 = Sha256(weights.bytes)};
  TROUPE_ASSIGN_OR_RETURN(match.plan, LoadPlanOfWeights(directory, arguments.overrides));
  TROUPE_ASSIGN_OR_RETURN(match.line_up, SeatByName(match.plan.env, std::move(weights.policies)));
  match.players.assign(match.line_up.size(), directory.root().string());
  for (const std::string& seat : arguments.seats)
    TROUPE_RETURN_IF_ERROR(
        Annotate(Reseat(seat, match.plan.env, match.line_up, match.players), "--seat " + seat));
  return match;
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
