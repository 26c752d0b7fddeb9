#include "play/run_plan.h"

#include <algorithm>
#include <memory>

#include "core/document.h"
#include "core/setting_error.h"
#include "core/settings.h"
#include "core/status.h"
#include "core/trajectory.h"
#include "core/wire.h"
#include "envs/registry.h"

namespace troupe {
namespace {

constexpr int64_t kMaxRoundBytes = int64_t{16} << 30;
// The learner numbers a round's decisions, and its bootstrap and final frames, in 32 bits.
constexpr int64_t kMaxRoundDecisions = int64_t{1} << 29;

absl::Status CheckSizes(const RunPlan& plan) {
  const v1::RolloutConfig& rollout = plan.config.rollout();
  const int64_t slot_bytes = Trajectory(plan.env).LaneBytes(rollout.length());
  if (slot_bytes > kMaxSlotBytes) {
    return SettingError("rollout.length", "one slot's round would take ", slot_bytes >> 20,
                        " MiB, and the limit is ", kMaxSlotBytes >> 20, "; lower rollout.length");
  }
  if (slot_bytes * rollout.envs() > kMaxRoundBytes ||
      plan.round_steps() * plan.env.agent_count() > kMaxRoundDecisions) {
    return SettingError("rollout.envs", "a round would take ", (slot_bytes * rollout.envs()) >> 20,
                        " MiB, past the limit of ", kMaxRoundBytes >> 20, " MiB and ",
                        kMaxRoundDecisions, " decisions; lower rollout.envs or rollout.length");
  }
  if (plan.config.algorithm().minibatches() > plan.round_steps()) {
    return SettingError("algorithm.minibatches", "a round of ", plan.round_steps(),
                        " env steps cannot fill ", plan.config.algorithm().minibatches(),
                        " minibatches; lower algorithm.minibatches");
  }
  return absl::OkStatus();
}

bool HasContinuousActions(const EnvSpec& env) {
  return std::ranges::any_of(env.groups,
                             [](const auto& group) { return group.action.continuous(); });
}

// What the schema cannot say, because it involves two settings or the environment.
absl::Status CheckCombinations(const RunPlan& plan) {
  if (plan.config.model().has_initial_log_std() && !HasContinuousActions(plan.env)) {
    return SettingError(
        "model.initial_log_std",
        "model.initial_log_std has no effect unless actions are continuous; remove it");
  }
  const v1::PprConfig& ppr = plan.config.monitor().ppr();
  if (ppr.window() < 2 * ppr.test_size()) {
    return SettingError("monitor.ppr",
                        "monitor.ppr.window must be at least twice test_size, which is ",
                        ppr.test_size());
  }
  return absl::OkStatus();
}

absl::StatusOr<RunPlan> Plan(const Json& settings) {
  RunPlan plan;
  TROUPE_RETURN_IF_ERROR(BindSettings(settings, "", {&plan.config}));
  v1::EnvConfig& env_config = *plan.config.mutable_env();
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Environment> env,
                          MakeEnvironment(env_config.name(), env_config.params()));
  plan.env = env->spec();
  env_config.set_name(plan.env.name);
  env_config.set_params(plan.env.params);
  TROUPE_ASSIGN_OR_RETURN(plan.policies, MapPolicies(plan.config, plan.env));
  TROUPE_RETURN_IF_ERROR(CheckCombinations(plan));
  TROUPE_RETURN_IF_ERROR(CheckSizes(plan));
  return plan;
}

}  // namespace

int RunPlan::PolicyInputs(const PolicySpec& policy) const {
  return static_cast<int>(env.groups[policy.group].observation.size()) +
         (config.model().agent_id() ? policy.size() : 0);
}

std::string RunPlan::ResolvedYaml() const {
  Json settings = SettingsToJson(config);
  if (!HasContinuousActions(env)) settings["model"].erase("initial_log_std");
  return ToYaml(settings);
}

absl::StatusOr<RunPlan> PlanRun(const Document& document) {
  absl::StatusOr<RunPlan> plan = Plan(document.root());
  if (!plan.ok()) return document.Locate(plan.status());
  return plan;
}

absl::StatusOr<RunPlan> LoadRunPlan(const Path& path, absl::Span<const std::string> overrides) {
  TROUPE_ASSIGN_OR_RETURN(Document document, Document::Read(path));
  for (const std::string& assignment : overrides)
    TROUPE_RETURN_IF_ERROR(document.Override(assignment));
  return PlanRun(document);
}

}  // namespace troupe
