#include "envs/registry.h"

#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/setting_error.h"
#include "envs/matrix/games.h"
#include "envs/mpe/scenarios.h"
#include "envs/plugin/loader.h"
#include "envs/poker/poker_env.h"
#include "envs/probe/wait.h"
#include "envs/python/bridge.h"
#include "envs/social/games.h"
#include "envs/vmas/tasks.h"
#include "troupe/v1/env_config.pb.h"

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
      {"vmas/navigation", "agents with lidar reach their goals without colliding",
       vmas::MakeNavigation},
      {"vmas/flocking", "agents keep close to each other and to a moving target",
       vmas::MakeFlocking},
      {"vmas/give_way", "two agents swap ends of a corridor that has one alcove",
       vmas::MakeGiveWay},
      {"matrix/table", "your own table of payoffs", matrix::MakeTable},
      {"matrix/coordination", "matching pays, and more on the first action",
       matrix::MakeCoordination},
      {"matrix/matching_pennies", "one player wins on a match, and the other without",
       matrix::MakeMatchingPennies},
      {"matrix/rock_paper_scissors", "each action beats the one before it",
       matrix::MakeRockPaperScissors},
      {"matrix/climbing", "the best joint action lies between the worst", matrix::MakeClimbing},
      {"matrix/penalty", "two optima, and a penalty for mixing them", matrix::MakePenalty},
      {"matrix/lazy_agent", "the team is paid only if everyone works", matrix::MakeLazyAgent},
      {"matrix/contributions", "the team is paid the sum of what each player does",
       matrix::MakeContributions},
      {"poker/kuhn", "three cards and one bet", poker::MakeKuhn},
      {"poker/leduc", "six cards, one of them shown, and two rounds of betting", poker::MakeLeduc},
      {"social/prisoners_dilemma", "defecting pays each player, and costs them both",
       social::MakePrisonersDilemma},
      {"social/coin_game", "taking the other's coin costs it double", social::MakeCoinGame},
      {"social/negotiation", "two players claim items that they value differently",
       social::MakeNegotiation},
      {"social/commons_harvest", "apples grow back only near other apples",
       social::MakeCommonsHarvest},
      {"probe/wait", "stands in for a slow simulator, to size a cluster", probe::MakeWait},
  });
  return kEntries;
}

absl::Span<const EnvFamily> EnvFamilies() {
  static constexpr auto kFamilies = std::to_array<EnvFamily>({
      {"pettingzoo:", "./FILE.py", "yours, from a file, a module or PettingZoo's registry", true,
       MakePythonEnvironment},
      {"gymnasium:", "ID", "yours, with one agent or a tuple of them", true, MakePythonEnvironment},
      {"plugin:", "./LIBRARY.so", "yours, in C or C++", false, LoadPlugin},
  });
  return kFamilies;
}

const EnvFamily* FamilyOf(std::string_view name) {
  for (const EnvFamily& family : EnvFamilies()) {
    if (absl::StartsWithIgnoreCase(name, family.prefix)) return &family;
  }
  return nullptr;
}

bool IsInPython(std::string_view name) {
  const EnvFamily* family = FamilyOf(name);
  return family != nullptr && family->python;
}

MadeEnvironment MakeEnvironment(const v1::EnvConfig& config) {
  const std::string& name = config.name();
  if (const EnvFamily* family = FamilyOf(name)) {
    const std::string_view target =
        absl::StripAsciiWhitespace(std::string_view(name).substr(family->prefix.size()));
    if (target.empty()) {
      return SettingError("env.name", "env.name is incomplete; write it as in ", family->prefix,
                          family->example);
    }
    v1::EnvConfig spelt = config;
    spelt.set_name(absl::StrCat(family->prefix, target));
    return family->make(spelt);
  }
  std::vector<std::string> names;
  for (const EnvEntry& entry : RegisteredEnvironments()) {
    if (absl::EqualsIgnoreCase(entry.name, name)) return entry.make(entry.name, config.params());
    names.emplace_back(entry.name);
  }
  const size_t colon = name.find(':');
  for (const EnvFamily& family : EnvFamilies()) {
    names.push_back(absl::StrCat(
        family.prefix, colon == std::string::npos ? family.example : name.substr(colon + 1)));
  }
  const std::string advice = name.ends_with(".py") && colon == std::string::npos
                                 ? absl::StrCat("did you mean \"pettingzoo:", name, "\"?")
                                 : Suggest(name, names);
  return SettingError("env.name", "unknown environment \"", name, "\"; ", advice);
}

MadeEnvironment MakeEnvironment(std::string_view name, std::string_view params) {
  v1::EnvConfig config;
  config.set_name(name);
  config.set_params(params);
  return MakeEnvironment(config);
}

}  // namespace troupe
