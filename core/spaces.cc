#include "core/spaces.h"

#include <algorithm>
#include <cmath>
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

std::pair<float, float> ActionSpace::Stretch(int dimension) const {
  const float half = (high[dimension] - low[dimension]) / 2;
  return std::isfinite(half) ? std::pair(low[dimension] + half, half) : std::pair(0.0F, 1.0F);
}

int ActionSpace::logits() const { return std::accumulate(choices.begin(), choices.end(), 0); }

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

std::optional<std::string> EnvSpec::Mismatch(const EnvSpec& other) const {
  if (groups.size() != other.groups.size())
    return absl::StrCat("it had ", groups.size(), " kinds of agent and has ", other.groups.size());
  const std::map<std::string, std::string> theirs = other.Fingerprint();
  for (const auto& [fact, value] : Fingerprint()) {
    if (fact.starts_with("group") && theirs.at(fact) != value)
      return absl::StrCat("it had ", value, " as ", fact, ", and has ", theirs.at(fact));
  }
  return std::nullopt;
}

std::map<std::string, std::string> EnvSpec::Fingerprint() const {
  std::map<std::string, std::string> facts = {{"name", name},
                                              {"parameters", params},
                                              {"version", version},
                                              {"state", Describe(state)},
                                              {"metrics", absl::StrJoin(metrics, ", ")}};
  for (size_t g = 0; g < groups.size(); ++g) {
    const AgentGroup& group = groups[g];
    facts[absl::StrCat("group ", g, " agents")] = absl::StrJoin(group.agents, ", ");
    facts[absl::StrCat("group ", g, " observations")] = Describe(group.observation);
    facts[absl::StrCat("group ", g, " actions")] =
        absl::StrCat(Describe(group.action), group.masked ? ", masked" : "");
    facts[absl::StrCat("group ", g, " layout")] = group.layout;
  }
  return facts;
}

std::string Describe(const ObservationSpace& space) {
  std::string text = absl::StrCat(space.dtype == Dtype::kUint8 ? "uint8[" : "float32[",
                                  absl::StrJoin(space.shape, ", "), "]");
  if (const Grid& grid = space.grid; grid.size() > 0) {
    absl::StrAppend(&text, " with a ", grid.height, "x", grid.width, "x", grid.channels,
                    grid.pixels ? " image" : " grid");
  }
  return text;
}

std::string Describe(const ActionSpace& space) {
  std::vector<std::string> kinds;
  if (space.parts() > 0)
    kinds.push_back(absl::StrCat("discrete(", absl::StrJoin(space.choices, ", "), ")"));
  if (space.continuous()) {
    kinds.push_back(absl::StrCat("box([", absl::StrJoin(space.low, ", "), "], [",
                                 absl::StrJoin(space.high, ", "), "])"));
  }
  return absl::StrJoin(kinds, " and ");
}

}  // namespace troupe
