#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "core/run_directory.h"
#include "core/status.h"
#include "play/run_plan.h"
#include "play/scores_json.h"

namespace troupe {

namespace {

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

}  // namespace

absl::StatusOr<Json> EvalCommand(const MatchArguments& arguments, Evaluation evaluation) {
  TROUPE_ASSIGN_OR_RETURN(const Match match, Match::Load(arguments));
  const auto& [plan, line_up, players, weights_sha256] = match;
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env,
                          match.MakeEnvironment(plan.config.env()));
  const EnvSpec spec = env->spec();

  evaluation.FitTo(plan.config);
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
  result["weights_sha256"] = weights_sha256;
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
