#include "play/initial_weights.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/settings.h"
#include "core/status.h"
#include "play/algorithms.h"
#include "play/architecture.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

absl::StatusOr<std::string> FindDonor(const RunPlan& plan, const PolicySpec& policy,
                                      const v1::Config& source,
                                      absl::Span<const PolicyWeights> offered) {
  const std::string& agent = plan.env.agent_name(policy.agents.front());
  auto donor = std::ranges::find_if(offered, [&](const PolicyWeights& weights) {
    return std::ranges::count(weights.agents, agent) > 0;
  });
  if (donor == offered.end()) donor = std::ranges::find(offered, policy.name, &PolicyWeights::name);
  if (donor == offered.end())
    return InvalidArgument("none of its policies plays ", agent, " or is named \"", policy.name,
                           "\"");
  if (donor->head != TraitsOf(plan.config.algorithm()).head) {
    return InvalidArgument("it was trained with ",
                           ToText(SettingsToJson(source.algorithm())["name"]),
                           ", whose policies' outputs mean something else");
  }
  const NetworkShape shape = PolicyShape(plan, policy);
  if (donor->shape == shape && donor->agent_id == plan.config.model().agent_id())
    return donor->name;
  const std::vector<std::string> changes = ForbiddenChanges(source.model(), plan.config.model());
  return InvalidArgument(
      "its policy \"", donor->name, "\" does not fit \"", policy.name, "\": ",
      changes.empty()
          ? absl::StrCat("it has ", donor->shape.inputs, " inputs and ", donor->shape.outputs(),
                         " outputs, and this run needs ", shape.inputs, " and ", shape.outputs())
          : "under model, " + absl::StrJoin(changes, "; "));
}

absl::StatusOr<InitialWeights> Find(const RunPlan& plan) {
  const Path named = plan.config.initial_weights();
  const RunDirectory beside(named.parent_path());
  InitialWeights found{named == beside.weights() ? beside : RunDirectory(named)};
  TROUPE_ASSIGN_OR_RETURN(const StoredWeights weights, LoadStoredWeights(found.source));
  if (found.source.ListCheckpoints().empty())
    return absl::NotFoundError(found.source.root().string() + " has no checkpoint");
  TROUPE_ASSIGN_OR_RETURN(const v1::Config source, ReadConfig(found.source.config()));
  for (const PolicySpec& policy : plan.policies) {
    TROUPE_ASSIGN_OR_RETURN(found.donors.emplace_back(),
                            FindDonor(plan, policy, source, weights.policies));
  }
  const v1::AlgorithmConfig& ours = plan.config.algorithm();
  const v1::AlgorithmConfig& theirs = source.algorithm();
  found.alike = ours.name() == theirs.name() && ours.critic_input() == theirs.critic_input() &&
                ours.normalize_values() == theirs.normalize_values() &&
                ours.reward() == theirs.reward();
  return found;
}

}  // namespace

absl::StatusOr<InitialWeights> FindInitialWeights(const RunPlan& plan) {
  absl::StatusOr<InitialWeights> found = Find(plan);
  if (!found.ok()) return Annotate(found.status(), "initial_weights");
  return found;
}

}  // namespace troupe
