#include "play/run_plan.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/document.h"
#include "core/setting_error.h"
#include "core/settings.h"
#include "core/status.h"
#include "core/trajectory.h"
#include "core/wire.h"
#include "envs/registry.h"

namespace troupe {
namespace {

constexpr int64_t kMaxPolicyWeights = 64'000'000;  // so that a policy fits in one message
constexpr int64_t kMaxRoundBytes = int64_t{16} << 30;
// The learner numbers a round's decisions, and its bootstrap and final frames, in 32 bits.
constexpr int64_t kMaxRoundDecisions = int64_t{1} << 29;

absl::Status CheckSizes(const RunPlan& plan) {
  const v1::RolloutConfig& rollout = plan.config.rollout();
  const int64_t step_bytes = Trajectory(plan.env).LaneStepBytes() * rollout.envs();
  if (step_bytes > kMaxStepBytes) {
    return SettingError("rollout.envs", "one step of all the environments would take ",
                        step_bytes >> 20, " MiB, and the limit is ", kMaxStepBytes >> 20,
                        "; lower rollout.envs");
  }
  if (step_bytes * rollout.length() > kMaxRoundBytes ||
      plan.round_steps() * plan.env.agent_count() > kMaxRoundDecisions) {
    return SettingError("rollout.envs", "a round would take ",
                        (step_bytes * rollout.length()) >> 20, " MiB, past the limit of ",
                        kMaxRoundBytes >> 20, " MiB and ", kMaxRoundDecisions,
                        " decisions; lower rollout.envs or rollout.length");
  }
  for (const PolicySpec& policy : plan.policies) {
    int64_t weights = 0;
    int64_t width = plan.PolicyInputs(policy);
    for (const int next : plan.config.model().hidden())
      weights += std::exchange(width, next) * next;
    weights += width * plan.env.groups[policy.group].action.outputs();
    if (weights > kMaxPolicyWeights) {
      return SettingError("model.hidden", "the policy \"", policy.name, "\" would have ", weights,
                          " weights, and the limit is ", kMaxPolicyWeights, "; lower model.hidden");
    }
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

// A setting whose effect depends on more than the schema's `only_if` can say.
struct Condition {
  std::string section;
  std::string name;
  bool given;
  bool holds;
  std::string unless;
};

std::vector<Condition> Conditions(const RunPlan& plan) {
  const v1::ModelConfig& model = plan.config.model();
  const v1::AlgorithmConfig& algorithm = plan.config.algorithm();
  return {
      {"model", "initial_log_std", model.has_initial_log_std(), HasContinuousActions(plan.env),
       "actions are continuous"},
      {"model", "activation", model.has_activation(), !model.hidden().empty(),
       "there are hidden layers"},
      {"algorithm", "critic_input", algorithm.has_critic_input(), plan.env.state_size > 0,
       "the environment has a global state apart from its observations"},
      {"algorithm", "entropy_schedule", algorithm.has_entropy_schedule(),
       algorithm.entropy_weight() > 0, "entropy_weight is above 0"},
  };
}

absl::Status CheckCombinations(const RunPlan& plan) {
  for (const Condition& condition : Conditions(plan)) {
    if (!condition.given || condition.holds) continue;
    const std::string key = JoinKey(condition.section, condition.name);
    return SettingError(key, key, " has no effect unless ", condition.unless, "; remove it");
  }
  const v1::PprConfig& ppr = plan.config.monitor().ppr();
  if (ppr.window() < 2 * ppr.test_size()) {
    return SettingError("monitor.ppr",
                        "monitor.ppr.window must be at least twice test_size, which is ",
                        ppr.test_size());
  }
  if (-std::log(ppr.alpha()) >= ppr.test_size()) {
    return SettingError(
        "monitor.ppr",
        "PPR could never raise an alarm; raise monitor.ppr.test_size, or raise alpha above ",
        std::exp(-ppr.test_size()));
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
  for (const Condition& condition : Conditions(*this)) {
    if (!condition.holds) settings[condition.section].erase(condition.name);
  }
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
