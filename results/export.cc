#include "results/export.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/sha256.h"
#include "core/spec_json.h"
#include "core/status.h"
#include "play/player.h"
#include "play/stored_run.h"
#include "results/onnx_policy.h"

namespace troupe {
namespace {

// Of policies.json, and of the models' inputs and outputs. python/troupe_policy checks it.
constexpr int kPlainVersion = 1;
constexpr int kMixtureVersion = 2;
constexpr std::string_view kManifest = "policies.json";

struct Contents {
  std::vector<PolicyWeights> policies;  // each with a name of its own
  std::vector<int> groups;              // of each
  Json mixture;  // for each side, its teams and its strategies; empty if none has a choice
};

absl::StatusOr<Contents> ContentsOf(const Player& player, const RunPlan& plan) {
  std::vector<std::vector<Strategy>> sides(plan.teams.sides.size());
  for (int side = 0; std::vector<Strategy>& strategies : sides) {
    TROUPE_ASSIGN_OR_RETURN(strategies, player.For(plan.env, plan.teams.AgentsOf(side++)));
  }
  const bool mixes =
      std::ranges::any_of(sides, [](const auto& strategies) { return strategies.size() > 1; });

  Contents contents;
  for (int side = 0; side < std::ssize(sides); ++side) {
    const std::vector<int> agents = plan.teams.AgentsOf(side);
    Json entry;
    for (const Team& team : plan.teams.all) {
      if (team.side != side) continue;
      Json& names = entry["teams"].emplace_back();
      for (const int agent : team.agents) names.push_back(plan.env.agent_name(agent));
    }
    for (const Strategy& strategy : sides[side]) {
      if (!strategy.script.empty()) {
        return InvalidArgument(
            player.name, " has the script ", strategy.script,
            " in it, and only networks can be exported; name @latest or snapshots, as in @main-*");
      }
      Json& listed = entry["strategies"].emplace_back(
          Json{{"name", strategy.name}, {"share", strategy.weight}});
      for (PolicyWeights& policy : strategy.PoliciesOf(agents)) {
        const int agent = *std::ranges::find_if(agents, [&](int own) {
          return std::ranges::count(policy.agents, plan.env.agent_name(own)) > 0;
        });
        if (!IsPlainName(policy.name))
          return absl::DataLossError("a policy's name is not fit for a file");
        if (mixes) absl::StrAppend(&policy.name, ".", contents.policies.size());
        listed["policies"].push_back(policy.name);
        contents.groups.push_back(plan.env.Locate(agent).group);
        contents.policies.push_back(std::move(policy));
      }
    }
    if (mixes) contents.mixture.push_back(std::move(entry));
  }
  return contents;
}

// Those of an earlier export, which may have had more.
void RemoveModels(const Json& manifest, const Path& folder) {
  if (!manifest.contains("policies")) return;
  std::error_code ignored;
  for (const Json& policy : manifest["policies"]) {
    if (!policy.contains("file") || !policy["file"].is_string()) continue;
    const Path file = policy["file"].get<std::string>();
    if (file == file.filename() && file.extension() == ".onnx")
      std::filesystem::remove(folder / file, ignored);
  }
}

}  // namespace

absl::StatusOr<Json> ExportRun(const std::string& source, const Path& output) {
  const RunDirectory run = SplitSelection(source).first;
  TROUPE_ASSIGN_OR_RETURN(const StoredWeights latest, LoadStoredWeights(run));
  TROUPE_ASSIGN_OR_RETURN(const RunPlan plan, LoadPlanOfWeights(run));
  TROUPE_ASSIGN_OR_RETURN(const Player player, Player::Find(source, plan.env, plan.config.env(),
                                                            /*trusted=*/true));  // it runs nothing
  TROUPE_ASSIGN_OR_RETURN(const Contents contents, ContentsOf(player, plan));
  const std::string weights =
      player.strategies.front().name.empty() ? latest.bytes : EncodeWeights(contents.policies);

  const Json earlier = ReadJson(output / kManifest);
  if (std::error_code error; Exists(output) && !std::filesystem::is_empty(output, error) &&
                             !earlier.contains("troupe_export"))
    return absl::FailedPreconditionError(output.string() +
                                         " is not empty; choose another --output");
  TROUPE_RETURN_IF_ERROR(MakeDirectories(output));
  Json manifest = {{"troupe_export", contents.mixture.empty() ? kPlainVersion : kMixtureVersion},
                   {"env", plan.env.name},
                   {"params", Json::parse(plan.env.params)},
                   {"weights_sha256", Sha256(weights)},
                   {"policies", Json::array()}};
  // Until it is whole again, the folder is an export that has no policies.
  TROUPE_RETURN_IF_ERROR(ReplaceFile(output / kManifest, ToText(manifest)));
  RemoveModels(earlier, output);

  for (size_t p = 0; const PolicyWeights& policy : contents.policies) {
    const AgentGroup& group = plan.env.groups[contents.groups[p++]];
    const std::string file = policy.name + ".onnx";
    TROUPE_RETURN_IF_ERROR(ReplaceFile(output / file, EncodeOnnx(policy, group)));
    manifest["policies"].push_back({{"name", policy.name},
                                    {"file", file},
                                    {"agents", policy.agents},
                                    {"observation", ToJson(group.observation)},
                                    {"action", ToJson(group.action)},
                                    {"layout", LayoutOf(group)}});
  }
  if (!contents.mixture.empty()) manifest["mixture"] = contents.mixture;
  TROUPE_RETURN_IF_ERROR(ReplaceFile(output / "weights.safetensors", weights));
  TROUPE_RETURN_IF_ERROR(ReplaceFile(output / kManifest, ToText(manifest, 2) + "\n"));
  return manifest;
}

}  // namespace troupe
