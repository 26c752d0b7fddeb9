#include "results/export.h"

#include <string>
#include <system_error>
#include <vector>

#include "core/sha256.h"
#include "core/spec_json.h"
#include "core/status.h"
#include "play/policy.h"
#include "play/stored_run.h"
#include "results/onnx_policy.h"

namespace troupe {
namespace {

// Of policies.json, and of the models' inputs and outputs. python/troupe_policy checks it.
constexpr int kExportVersion = 1;
constexpr std::string_view kManifest = "policies.json";

// The layout that a Python environment with the same spaces would have, as
// python/troupe_policy/layouts.py reads it.
Json PlainLayout(const AgentGroup& group) {
  const ActionSpace& space = group.action;
  const Json choices = {
      {"at", 0},
      {"shape", space.parts() == 1 ? Json::array() : Json::array({space.parts()})},
      {"dtype", "int64"},
      {"start", std::vector(space.parts(), 0)}};
  const Json box = {{"at", space.parts()}, {"shape", {space.dimensions()}}, {"dtype", "float32"}};
  Json action = space.continuous() ? box : choices;
  if (space.continuous() && space.parts() > 0) action = {{"tuple", {choices, box}}};
  const Json whole = {{"path", Json::array()}, {"shape", group.observation.shape}};
  return {{"observation", Json::array({whole})}, {"action", action}, {"has_mask", false}};
}

}  // namespace

absl::StatusOr<Json> ExportRun(const RunDirectory& run, const Path& output) {
  TROUPE_ASSIGN_OR_RETURN(const StoredWeights weights, LoadStoredWeights(run));
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan, LoadPlanOfWeights(run));
  TROUPE_ASSIGN_OR_RETURN(const LineUp line_up, SeatByName(plan.env, weights.policies));
  const Json earlier = ReadJson(output / kManifest);
  if (std::error_code error; Exists(output) && !std::filesystem::is_empty(output, error) &&
                             !earlier.contains("troupe_export")) {
    return absl::FailedPreconditionError(output.string() +
                                         " is not empty; choose another --output");
  }
  TROUPE_RETURN_IF_ERROR(MakeDirectories(output));

  Json manifest = {{"troupe_export", kExportVersion},
                   {"env", plan.env.name},
                   {"params", Json::parse(plan.env.params)},
                   {"weights_sha256", Sha256(weights.bytes)},
                   {"policies", Json::array()}};
  // Until it is whole again, the folder is an export that has no policies.
  TROUPE_RETURN_IF_ERROR(ReplaceFile(output / kManifest, ToText(manifest)));
  for (const PolicySpec& spec : plan.policies) {
    const PolicyWeights& policy = line_up[spec.agents.front()].policy->weights();
    const AgentGroup& group = plan.env.groups[spec.group];
    const std::string file = spec.name + ".onnx";
    TROUPE_RETURN_IF_ERROR(ReplaceFile(output / file, EncodeOnnx(policy, group)));
    manifest["policies"].push_back(
        {{"name", spec.name},
         {"file", file},
         {"agents", policy.agents},
         {"observation", ToJson(group.observation)},
         {"action", ToJson(group.action)},
         {"layout", group.layout.empty() ? PlainLayout(group) : Json::parse(group.layout)}});
  }
  TROUPE_RETURN_IF_ERROR(ReplaceFile(output / "weights.safetensors", weights.bytes));
  TROUPE_RETURN_IF_ERROR(ReplaceFile(output / kManifest, ToText(manifest, 2) + "\n"));
  return manifest;
}

}  // namespace troupe
