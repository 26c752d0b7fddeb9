#include "play/stored_run.h"

#include <utility>

#include "core/spec_json.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/stages.h"

namespace troupe {
namespace {

absl::Status Store(const Path& path, const std::string& text) {
  return ReadFile(path).value_or("") == text ? absl::OkStatus() : ReplaceFile(path, text);
}

}  // namespace

absl::Status StorePlan(const RunPlan& plan, const RunDirectory& directory) {
  if (FamilyOf(plan.env.name) != nullptr) {
    EnvSpec lasting = plan.env;
    lasting.step_seconds = 0;
    TROUPE_RETURN_IF_ERROR(Store(directory.env_spec(), ToText(ToJson(lasting), 2) + "\n"));
  }
  return Store(directory.config(), plan.ResolvedYaml());
}

absl::StatusOr<RunPlan> LoadStoredPlan(const RunDirectory& directory,
                                       absl::Span<const std::string> overrides) {
  const auto describe = [&](v1::EnvConfig& config) -> absl::StatusOr<EnvSpec> {
    if (FamilyOf(config.name()) == nullptr) return DescribeHere(config);
    TROUPE_ASSIGN_OR_RETURN(const std::string text, ReadFile(directory.env_spec()));
    absl::StatusOr<EnvSpec> spec = SpecFromJson(Json::parse(text, nullptr, false));
    if (!spec.ok()) return Annotate(spec.status(), directory.env_spec().string());
    spec->name = config.name();
    spec->params = config.params();
    return spec;
  };
  return LoadRunPlan(directory.config(), overrides, describe);
}

absl::StatusOr<int> StageOfRun(const RunDirectory& directory, const v1::Config& config) {
  if (config.env().changes().empty()) return 0;
  Json summary = ReadJson(directory.summary());
  if (!summary.is_object() || !summary["env_steps"].is_number_unsigned())
    return absl::DataLossError(directory.summary().string() +
                               " does not say which of env.changes had been made");
  return StageOfWeights(config, summary["env_steps"].get<int64_t>() / config.rollout().envs() /
                                    config.rollout().length());
}

absl::StatusOr<RunPlan> LoadPlanOfWeights(const RunDirectory& directory,
                                          std::vector<std::string> overrides) {
  TROUPE_ASSIGN_OR_RETURN(const v1::Config config, ReadConfig(directory.config()));
  if (config.env().changes_size() > 0) {
    TROUPE_ASSIGN_OR_RETURN(const int stage, StageOfRun(directory, config));
    overrides.insert(overrides.begin(),
                     {"env.params=" + AtStage(config.env(), stage).params(), "env.changes=[]"});
  }
  return LoadStoredPlan(directory, overrides);
}

bool SaysFinished(const Json& summary, int64_t total_steps) {
  return summary.is_object() && summary.value("finished", Json()) == Json(true) &&
         summary.value("env_steps", Json()) >= total_steps;
}

std::pair<RunDirectory, std::string> SplitSelection(const std::string& source) {
  const size_t at = source.rfind('@');
  if (at == std::string::npos || Exists(source)) return {RunDirectory(source), ""};
  return {RunDirectory(source.substr(0, at)), source.substr(at + 1)};
}

absl::StatusOr<StoredWeights> LoadStoredWeights(const RunDirectory& directory) {
  TROUPE_RETURN_IF_ERROR(directory.CheckIsRun());
  if (!Exists(directory.weights()))
    return absl::NotFoundError(directory.root().string() + " has no weights yet; train it first");
  TROUPE_ASSIGN_OR_RETURN(std::string bytes, ReadFile(directory.weights()));
  absl::StatusOr<std::vector<PolicyWeights>> policies = DecodeWeights(bytes);
  if (!policies.ok()) return Annotate(policies.status(), directory.weights().string());
  return StoredWeights{std::move(bytes), *std::move(policies)};
}

}  // namespace troupe
