#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/best_response.h"
#include "cli/commands.h"
#include "cli/cross_play.h"
#include "cli/tournament.h"
#include "core/run_directory.h"
#include "core/status.h"
#include "play/run_plan.h"
#include "play/scores_json.h"

namespace troupe {

namespace {

// Whether any trained policy has a choice between sampling and its likeliest action.
bool Samples(const EnvSpec& spec, absl::Span<const Player* const> seated) {
  bool any_policy = false;
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    const bool discrete = spec.groups[spec.Locate(agent).group].action.parts() > 0;
    for (const Strategy& strategy : seated[agent]->strategies) {
      const std::shared_ptr<const Policy> policy = strategy.seats[agent].value_or(Seat()).policy;
      if (policy == nullptr) continue;
      any_policy = true;
      const Head head = policy->weights().head;
      if (head == Head::kStochastic || (head == Head::kSquashed && discrete)) return true;
    }
  }
  return !any_policy;
}

// Adds what a game tree says of the seated players, if there is one.
void AddExact(const Environment& env, const Match& match, Choice choice, Json& result) {
  const absl::StatusOr<GameTree> tree = env.Tree();
  if (!tree.ok()) return;
  const std::optional<RealizationPlan> play =
      Realize(*tree, env.spec(), match.plan.teams, match.seated, choice);
  if (!play) return;
  result["exploitability"] = Exploitability(*tree, *play);
  for (int agent = 0; const double value : ExpectedReturns(*tree, *play))
    result["seats"][env.spec().agent_name(agent++)]["exact_return"] = value;
}

}  // namespace

absl::StatusOr<Json> EvalCommand(const MatchArguments& arguments, EvalArguments options) {
  TROUPE_ASSIGN_OR_RETURN(const Match match, Match::Load(arguments));
  const RunPlan& plan = match.plan;
  Evaluation& evaluation = options.evaluation;
  evaluation.FitTo(plan.config);
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env,
                          match.MakeEnvironment(plan.config.env()));
  const EnvSpec spec = env->spec();
  Json result = {{"env", spec.name},
                 {"episodes", evaluation.episodes},
                 {"greedy", evaluation.choice == Choice::kGreedy || !Samples(spec, match.seated)}};
  AddExact(*env, match, evaluation.choice, result);
  TROUPE_ASSIGN_OR_RETURN(Tournament tournament,
                          Tournament::For(match, std::move(env), evaluation));

  if (!options.against.empty() || !options.cross.empty()) {
    TROUPE_ASSIGN_OR_RETURN(result["cross_play"],
                            CrossPlay(tournament, options.against, options.cross));
  }
  if (options.best_response_steps > 0) {
    TROUPE_ASSIGN_OR_RETURN(result["best_response"],
                            TryBestResponse(tournament, options.best_response_steps));
  }
  TROUPE_ASSIGN_OR_RETURN(const Episodes episodes, tournament.Play(match.seated));
  result.update(ToJson(Score(spec, plan.policies, episodes)));
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    const PolicySpec seat = {.agents = {agent}};
    result["seats"][spec.agent_name(agent)].update(
        {{"player", match.seated[agent]->name},
         {"return_mean", Score(spec, {seat}, episodes).policy_returns.front().second}});
  }
  result["weights_sha256"] = match.weights_sha256;
  return result;
}

std::string DescribeEvaluation(const Json& result) {
  std::string text =
      absl::StrFormat("Played %d episodes of %s with %s actions\n%s",
                      result["episodes"].get<int64_t>(), result["env"].get<std::string>(),
                      result["greedy"].get<bool>() ? "greedy" : "sampled", DescribeScores(result));
  if (result.contains("cross_play")) text += "\n" + DescribeCrossPlay(result["cross_play"]);
  if (result.contains("best_response"))
    text += "\n" + DescribeBestResponse(result["best_response"]);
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
  if (result.value("exploitability", Json()).is_number())
    absl::StrAppendFormat(&text, "%-20s %.4f\n", "exploitability",
                          result["exploitability"].get<double>());
  return text;
}

}  // namespace troupe
