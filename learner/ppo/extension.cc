#include "learner/ppo/extension.h"

#include <map>
#include <utility>

#include "core/document.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "play/architecture.h"

namespace troupe {
namespace {

std::map<std::string, ExtensionFactory>& Registry() {
  static auto* const registry = new std::map<std::string, ExtensionFactory>;
  return *registry;
}

absl::Status Unknown(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [known, make] : Registry()) names.push_back(known);
  return InvalidArgument("algorithm.extensions: this learner has no \"", name, "\"; ",
                         names.empty() ? "put its file in extensions/" : Suggest(name, names));
}

}  // namespace

bool RegisterExtension(std::string_view name, ExtensionFactory make) {
  Registry()[NormalizeKey(name)] = std::move(make);
  return true;
}

absl::StatusOr<Extensions> Extensions::Make(const RunPlan& plan) {
  Extensions made;
  const Json wanted = Json::parse(plan.config.algorithm().extensions());
  for (const auto& [name, values] : wanted.items()) {
    const auto factory = Registry().find(NormalizeKey(name));
    if (factory == Registry().end()) return Unknown(name);
    LooseSettings settings(values, JoinKey("algorithm.extensions", name));
    const Extension* extension = made.all.emplace_back(factory->second(settings, plan)).get();
    if (const auto* term = dynamic_cast<const LossTerm*>(extension))
      made.loss_terms.push_back(term);
    if (const auto* critic = dynamic_cast<const CriticModel*>(extension)) {
      if (ViewOfCritics(plan).own_observation)
        settings.Refuse("it is a global critic, which ippo and agent_specific do not have");
      if (std::exchange(made.critic, critic) != nullptr) settings.Refuse("it is a second critic");
    }
    TROUPE_RETURN_IF_ERROR(settings.Finish());
  }
  return made;
}

}  // namespace troupe
