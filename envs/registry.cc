#include "envs/registry.h"

#include <array>
#include <vector>

#include "absl/strings/match.h"
#include "core/setting_error.h"
#include "envs/mpe/scenarios.h"
#include "envs/probe/wait.h"

namespace troupe {

absl::Span<const EnvEntry> RegisteredEnvironments() {
  static constexpr auto kEntries = std::to_array<EnvEntry>({
      {"mpe/simple_spread", "N agents cover N landmarks without colliding", mpe::MakeSimpleSpread},
      {"mpe/simple_reference", "two agents tell each other where to go", mpe::MakeSimpleReference},
      {"mpe/simple_speaker_listener", "a speaker guides a listener to a goal",
       mpe::MakeSimpleSpeakerListener},
      {"mpe/simple_tag", "slow chasers hunt faster prey among obstacles", mpe::MakeSimpleTag},
      {"mpe/simple_adversary", "a team hides its goal from an adversary", mpe::MakeSimpleAdversary},
      {"mpe/simple_push", "an adversary keeps an agent off its goal", mpe::MakeSimplePush},
      {"probe/wait", "stands in for a slow simulator, to size a cluster", probe::MakeWait},
  });
  return kEntries;
}

MadeEnvironment MakeEnvironment(std::string_view name, std::string_view params) {
  std::vector<std::string> names;
  for (const EnvEntry& entry : RegisteredEnvironments()) {
    if (absl::EqualsIgnoreCase(entry.name, name)) return entry.make(entry.name, params);
    names.emplace_back(entry.name);
  }
  return SettingError("env.name", "unknown environment \"", name, "\"; ", Suggest(name, names));
}

}  // namespace troupe
