#include "core/spaces.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace troupe {

int64_t ObservationSpace::size() const {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

ActionSpace ActionSpace::Discrete(std::vector<int> choices) {
  return {.choices = std::move(choices)};
}

ActionSpace ActionSpace::Box(int dimensions, float low, float high) {
  return {.low = std::vector(dimensions, low), .high = std::vector(dimensions, high)};
}

int ActionSpace::outputs() const {
  return continuous() ? size() : std::accumulate(choices.begin(), choices.end(), 0);
}

int EnvSpec::agent_count() const { return first_agent(static_cast<int>(groups.size())); }

int EnvSpec::first_agent(int group) const {
  int agent = 0;
  for (int g = 0; g < group; ++g) agent += groups[g].size();
  return agent;
}

Membership EnvSpec::Locate(int agent) const {
  Membership place{.group = 0, .member = agent};
  while (place.member >= groups[place.group].size()) place.member -= groups[place.group++].size();
  return place;
}

const std::string& EnvSpec::agent_name(int agent) const {
  const Membership place = Locate(agent);
  return groups[place.group].agents[place.member];
}

bool EnvSpec::Has(Ability ability) const {
  return std::ranges::find(abilities, ability) != abilities.end();
}

std::map<std::string, std::string> EnvSpec::Fingerprint() const {
  std::map<std::string, std::string> facts = {{"name", name},
                                              {"parameters", params},
                                              {"version", version},
                                              {"state size", absl::StrCat(state_size)},
                                              {"metrics", absl::StrJoin(metrics, ", ")}};
  for (size_t g = 0; g < groups.size(); ++g) {
    const AgentGroup& group = groups[g];
    facts[absl::StrCat("group ", g, " agents")] = absl::StrJoin(group.agents, ", ");
    facts[absl::StrCat("group ", g, " observations")] = Describe(group.observation);
    facts[absl::StrCat("group ", g, " actions")] =
        absl::StrCat(Describe(group.action), group.masked ? ", masked" : "");
  }
  return facts;
}

std::string Describe(const ObservationSpace& space) {
  return absl::StrCat(space.dtype == Dtype::kUint8 ? "uint8[" : "float32[",
                      absl::StrJoin(space.shape, ", "), "]");
}

std::string Describe(const ActionSpace& space) {
  if (!space.continuous())
    return absl::StrCat("discrete(", absl::StrJoin(space.choices, ", "), ")");
  return absl::StrCat("box([", absl::StrJoin(space.low, ", "), "], [",
                      absl::StrJoin(space.high, ", "), "])");
}

}  // namespace troupe
