#include <memory>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/shipped_configs.h"
#include "core/settings.h"
#include "core/status.h"
#include "envs/registry.h"
#include "troupe/v1/config.pb.h"
#include "troupe/v1/setting.pb.h"

namespace troupe {

absl::StatusOr<Json> ListCommand() {
  Json listing;
  for (const EnvEntry& entry : RegisteredEnvironments()) {
    TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<Environment> env, entry.make(entry.name, "{}"));
    Json agents = Json::array();
    for (int agent = 0; agent < env->spec().agent_count(); ++agent)
      agents.push_back(env->spec().agent_name(agent));
    listing["environments"].push_back({{"name", entry.name},
                                       {"summary", entry.summary},
                                       {"agents", agents},
                                       {"scripts", env->spec().scripts},
                                       {"params", Json::parse(env->spec().params)}});
  }
  for (const EnvFamily& family : EnvFamilies()) {
    listing["families"].push_back(
        {{"name", absl::StrCat(family.prefix, family.example)}, {"summary", family.summary}});
  }
  const google::protobuf::EnumDescriptor& algorithms = *v1::AlgorithmName_descriptor();
  for (int i = 1; i < algorithms.value_count(); ++i) {  // 0 is "unspecified"
    listing["algorithms"].push_back(
        {{"name", ChoiceName(*algorithms.value(i))},
         {"summary", algorithms.value(i)->options().GetExtension(v1::summary)}});
  }
  listing["configs"] = ShippedConfigs();
  return listing;
}

std::string DescribeListing(const Json& result) {
  std::string text;
  const auto add = [&](const Json& entry) {
    absl::StrAppendFormat(&text, "  %-29s%s\n", entry["name"].get<std::string>(),
                          entry["summary"].get<std::string>());
  };
  text += "Environments (env.name), with their default env.params and scripted players\n";
  for (const Json& env : result["environments"]) {
    add(env);
    text += "     ";
    for (const auto& [name, value] : env["params"].items())
      absl::StrAppend(&text, " ", name, "=", ToText(value));
    text += "\n";
    if (env["scripts"].empty()) continue;
    text += "     ";
    for (const Json& name : env["scripts"])
      absl::StrAppend(&text, " script:", name.get<std::string>());
    text += "\n";
  }
  for (const Json& family : result["families"]) add(family);
  text += "\nAlgorithms (algorithm.name)\n";
  for (const Json& algorithm : result["algorithms"]) add(algorithm);
  if (!result["configs"].empty()) text += "\nConfigurations (troupe train NAME)";
  for (int count = 0; const Json& name : result["configs"])
    absl::StrAppendFormat(&text, "%s%-31s", count++ % 3 == 0 ? "\n  " : "",
                          name.get<std::string>());
  text += "\n";
  return text;
}

}  // namespace troupe
