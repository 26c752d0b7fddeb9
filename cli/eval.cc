#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "cli/commands.h"
#include "core/process.h"
#include "core/run_directory.h"
#include "core/sha256.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/run_plan.h"
#include "play/scores_json.h"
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

// Whether any trained policy has a choice between sampling and its likeliest action.
bool Samples(const EnvSpec& spec, const LineUp& line_up) {
  for (int agent = 0; const Seat& seat : line_up) {
    const bool discrete = spec.groups[spec.Locate(agent++).group].action.parts() > 0;
    if (seat.policy == nullptr) continue;
    const Head head = seat.policy->weights().head;
    if (head == Head::kStochastic || (head == Head::kSquashed && discrete)) return true;
  }
  return std::ranges::all_of(line_up, [](const Seat& seat) { return seat.policy == nullptr; });
}

absl::StatusOr<std::unique_ptr<Environment>> MakeEnvironmentOf(const RunPlan& plan) {
  v1::EnvConfig config = plan.config.env();
  if (IsInPython(config.name())) {
    config.set_state(false);
    config.set_workers(std::min(config.workers() * AvailableCpus(), plan.config.rollout().envs()));
  }
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env, MakeEnvironment(config));
  if (const std::optional<std::string> mismatch = plan.env.Mismatch(env->spec()))
    return absl::FailedPreconditionError("the environment is not the one that was trained in: " +
                                         *mismatch);
  return env;
}

}  // namespace

absl::StatusOr<Json> EvalCommand(const EvalArguments& arguments) {
  for (const std::string& assignment : arguments.overrides) {
    if (!absl::StartsWithIgnoreCase(assignment, "env."))
      return InvalidArgument("argument \"", assignment,
                             "\": eval can change only env settings, as in env.python=python3");
  }
  const RunDirectory directory(arguments.run_directory);
  TROUPE_ASSIGN_OR_RETURN(StoredWeights weights, LoadStoredWeights(directory));
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan, LoadStoredPlan(directory, arguments.overrides));
  TROUPE_ASSIGN_OR_RETURN(LineUp line_up, SeatByName(plan.env, std::move(weights.policies)));
  std::vector<std::string> players(line_up.size(), directory.root().string());
  for (const std::string& seat : arguments.seats)
    TROUPE_RETURN_IF_ERROR(Annotate(Reseat(seat, plan.env, line_up, players), "--seat " + seat));

  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env, MakeEnvironmentOf(plan));
  const EnvSpec spec = env->spec();
  Evaluation evaluation = arguments.evaluation;
  // The user chose how many of their simulators a machine can hold.
  if (FamilyOf(spec.name) != nullptr)
    evaluation.slots = std::min(evaluation.slots, plan.config.rollout().envs());
  TROUPE_ASSIGN_OR_RETURN(const Episodes episodes, Evaluate(std::move(env), line_up, evaluation));

  Json result = {{"env", spec.name},
                 {"episodes", episodes.rows()},
                 {"greedy", evaluation.choice == Choice::kGreedy || !Samples(spec, line_up)}};
  result.update(ToJson(Score(spec, plan.policies, episodes)));
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    const PolicySpec seat = {.agents = {agent}};
    result["seats"][spec.agent_name(agent)] = {
        {"player", players[agent]},
        {"return_mean", Score(spec, {seat}, episodes).policy_returns.front().second}};
  }
  result["weights_sha256"] = Sha256(weights.bytes);
  return result;
}

std::string DescribeEvaluation(const Json& result) {
  std::string text =
      absl::StrFormat("Played %d episodes of %s with %s actions\n%s",
                      result["episodes"].get<int64_t>(), result["env"].get<std::string>(),
                      result["greedy"].get<bool>() ? "greedy" : "sampled", DescribeScores(result));
  const Json& seats = result["seats"];
  if (std::ranges::all_of(
          seats, [&](const Json& seat) { return seat["player"] == seats.front()["player"]; }))
    return text;
  absl::StrAppendFormat(&text, "\n%-20s %8s  %s\n", "seat", "return", "played by");
  for (const auto& [agent, seat] : seats.items()) {
    absl::StrAppendFormat(&text, "%-20s %8.2f  %s\n", agent, seat["return_mean"].get<double>(),
                          seat["player"].get<std::string>());
  }
  return text;
}

std::string DescribeScores(const Json& result) {
  if (!result["return_mean"].is_number()) return "No episode has ended yet.\n";
  std::string text =
      absl::StrFormat("%-20s %.2f (standard deviation %.2f)\n", "return",
                      result["return_mean"].get<double>(), result["return_std"].get<double>());
  if (result["policy_returns"].size() > 1) {
    for (const auto& [policy, value] : result["policy_returns"].items()) {
      absl::StrAppendFormat(&text, "  %-18s %.2f\n", policy, value.get<double>());
    }
  }
  for (const auto& [metric, value] : result["metrics"].items()) {
    absl::StrAppendFormat(&text, "%-20s %.3g\n", metric, value.get<double>());
  }
  return text;
}

}  // namespace troupe
