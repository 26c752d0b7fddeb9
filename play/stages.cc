#include "play/stages.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "core/document.h"
#include "core/json.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "envs/python/bridge.h"
#include "envs/registry.h"

namespace troupe {
namespace {

std::string SpellingIn(const Json& params, const std::string& key) {
  for (const auto& item : params.items()) {
    if (NormalizeKey(item.key()) == NormalizeKey(key)) return item.key();
  }
  return key;
}

absl::Status CheckSameShape(const EnvSpec& first, const EnvSpec& later) {
  if (const std::optional<std::string> mismatch = first.Mismatch(later))
    return InvalidArgument("the agents and their spaces may not change, and ", *mismatch);
  if (first.state != later.state || first.metrics != later.metrics)
    return InvalidArgument("the global state's shape and the metrics may not change");
  return absl::OkStatus();
}

}  // namespace

int StageOfRound(const v1::Config& config, int64_t round) {
  const int64_t step = round * config.rollout().envs() * config.rollout().length();
  const auto& changes = config.env().changes();
  return static_cast<int>(std::ranges::upper_bound(changes, step, {}, &v1::EnvChange::at_step) -
                          changes.begin());
}

v1::EnvConfig AtStage(v1::EnvConfig env, int stage) {
  Json params = Json::parse(env.params());
  for (int i = 0; i < stage; ++i) {
    const Json change = Json::parse(env.changes(i).params());
    for (const auto& [key, value] : change.items()) params[SpellingIn(params, key)] = value;
  }
  env.set_params(ToText(params));
  env.clear_changes();
  return env;
}

MadeEnvironment MakeStage(const v1::EnvConfig& env, int stage, const EnvSpec& first) {
  MadeEnvironment made = MakeEnvironment(AtStage(env, stage));
  if (stage == 0) return made;
  const absl::Status status = made.ok() ? CheckSameShape(first, (*made)->spec()) : made.status();
  if (status.ok()) return made;
  return SettingError("env.changes", "the change at step ", env.changes(stage - 1).at_step(), ": ",
                      status.message());
}

absl::Status CheckStages(v1::EnvConfig env, const EnvSpec& first) {
  if (IsInPython(env.name())) RecordFindings(first, env);
  for (int i = 0; i < env.changes_size(); ++i) {
    const int64_t step = env.changes(i).at_step();
    if (i > 0 && step <= env.changes(i - 1).at_step()) {
      return SettingError("env.changes", "env.changes must be in order, and step ", step,
                          " does not come after ", env.changes(i - 1).at_step());
    }
    TROUPE_RETURN_IF_ERROR(MakeStage(env, i + 1, first).status());
  }
  return absl::OkStatus();
}

}  // namespace troupe
