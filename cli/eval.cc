#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "core/run_directory.h"
#include "core/sha256.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/run_plan.h"
#include "play/scores_json.h"

namespace troupe {

absl::StatusOr<Json> EvalCommand(const Path& run_directory, const Evaluation& evaluation) {
  const RunDirectory directory(run_directory);
  TROUPE_RETURN_IF_ERROR(directory.CheckIsRun());
  if (!Exists(directory.weights())) {
    return absl::NotFoundError(
        absl::StrCat(run_directory.string(), " has no weights yet; train it first"));
  }
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan, LoadRunPlan(directory.config()));
  TROUPE_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(directory.weights()));
  absl::StatusOr<std::vector<PolicyWeights>> policies = DecodeWeights(bytes);
  if (!policies.ok()) return Annotate(policies.status(), directory.weights().string());
  TROUPE_ASSIGN_OR_RETURN(const LineUp line_up, SeatByName(plan.env, *std::move(policies)));
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env,
                          MakeEnvironment(plan.env.name, plan.env.params));
  TROUPE_ASSIGN_OR_RETURN(const Episodes episodes, Evaluate(std::move(env), line_up, evaluation));

  Json result = {{"env", plan.env.name},
                 {"episodes", episodes.rows()},
                 {"greedy", evaluation.choice == Choice::kGreedy}};
  result.update(ToJson(Score(plan.env, plan.policies, episodes)));
  result["weights_sha256"] = Sha256(bytes);
  return result;
}

std::string DescribeEvaluation(const Json& result) {
  return absl::StrFormat("Played %d episodes of %s with %s actions\n%s",
                         result["episodes"].get<int64_t>(), result["env"].get<std::string>(),
                         result["greedy"].get<bool>() ? "greedy" : "sampled",
                         DescribeScores(result));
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
