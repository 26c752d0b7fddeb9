#include "core/spec_json.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "core/policy_mapping.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr size_t kMaxAgents = 4096;
constexpr size_t kMaxMetrics = 64;
constexpr size_t kMaxNameBytes = 256;
constexpr int64_t kMaxObservationSize = int64_t{1} << 26;
constexpr int64_t kMaxPolicyOutputs = int64_t{1} << 20;

ObservationSpace ReadObservationSpace(const Json& json) {
  if (json.is_null()) return {};
  ObservationSpace space{.shape = json.at("shape").get<std::vector<int>>(),
                         .dtype = json.at("bytes").get<bool>() ? Dtype::kUint8 : Dtype::kFloat32};
  if (const auto grid = json.find("grid"); grid != json.end())
    space.grid = {grid->at(0), grid->at(1), grid->at(2), json.at("pixels")};
  return space;
}

ActionSpace ReadActionSpace(const Json& json) {
  ActionSpace space{.choices = json.at("choices").get<std::vector<int>>()};
  for (const Json& low : json.at("low"))
    space.low.push_back(low.is_null() ? -INFINITY : low.get<float>());
  for (const Json& high : json.at("high"))
    space.high.push_back(high.is_null() ? INFINITY : high.get<float>());
  return space;
}

absl::Status CheckSpace(const ObservationSpace& space, int least, std::string_view what) {
  const auto product = [](const std::vector<int>& extents) {
    return std::accumulate(extents.begin(), extents.end(), 1.0, [](double size, int extent) {
      return extent < 0 || std::isinf(size) ? INFINITY : size * extent;
    });
  };
  const double size = product(space.shape);
  if (size < least || size > kMaxObservationSize) {
    return InvalidArgument(what, " has ", size, " numbers, and may have ", least, " to ",
                           kMaxObservationSize);
  }
  if (product({space.grid.height, space.grid.width, space.grid.channels}) > size) {
    return InvalidArgument(what, " is smaller than its grid");
  }
  return absl::OkStatus();
}

absl::Status CheckSpace(const ActionSpace& space, bool masked, std::string_view what) {
  const int64_t outputs =
      std::accumulate(space.choices.begin(), space.choices.end(), std::ssize(space.low));
  if (outputs < 1 || outputs > kMaxPolicyOutputs ||
      std::ranges::any_of(space.choices, [](int choices) { return choices < 1; })) {
    return InvalidArgument(what, " has ", outputs, " choices and dimensions, and may have 1 to ",
                           kMaxPolicyOutputs, " with a choice in every part");
  }
  if (!std::ranges::equal(space.low, space.high, std::less_equal<>()))
    return InvalidArgument(what, " has a lower bound above its upper one");
  if (masked && space.parts() == 0) return InvalidArgument(what, " has a mask and no choices");
  return absl::OkStatus();
}

absl::Status CheckName(const std::string& name, bool fit, std::string_view what,
                       std::set<std::string>& seen) {
  if (!fit || name.empty() || name.size() > kMaxNameBytes ||
      std::ranges::any_of(name, absl::ascii_iscntrl)) {
    return InvalidArgument("\"", absl::CEscape(name.substr(0, kMaxNameBytes)), "\" cannot name ",
                           what);
  }
  if (!seen.insert(name).second) return InvalidArgument("the name \"", name, "\" is used twice");
  return absl::OkStatus();
}

}  // namespace

Json ToJson(const ObservationSpace& space) {
  Json json = {{"shape", space.shape}, {"bytes", space.dtype == Dtype::kUint8}};
  if (const Grid& grid = space.grid; grid.size() > 0) {
    json["grid"] = {grid.height, grid.width, grid.channels};
    json["pixels"] = grid.pixels;
  }
  return json;
}

Json ToJson(const ActionSpace& space) {
  return {{"choices", space.choices}, {"low", space.low}, {"high", space.high}};
}

Json LayoutOf(const AgentGroup& group) {
  if (!group.layout.empty()) return Json::parse(group.layout);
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

Json ToJson(const EnvSpec& spec) {
  Json groups = Json::array();
  for (const AgentGroup& group : spec.groups) {
    groups.push_back({{"name", group.name},
                      {"agents", group.agents},
                      {"observation", ToJson(group.observation)},
                      {"action", ToJson(group.action)},
                      {"masked", group.masked},
                      {"layout", group.layout.empty() ? Json() : Json::parse(group.layout)}});
  }
  return {{"name", spec.name},       {"params", Json::parse(spec.params)},
          {"version", spec.version}, {"step_seconds", spec.step_seconds},
          {"metrics", spec.metrics}, {"state", ToJson(spec.state)},
          {"groups", groups},        {"draws", spec.Has(Ability::kRender)}};
}

absl::StatusOr<EnvSpec> SpecFromJson(const Json& json) {
  EnvSpec spec;
  try {
    json.at("name").get_to(spec.name);
    spec.params = ToText(json.at("params"));
    json.at("version").get_to(spec.version);
    json.at("step_seconds").get_to(spec.step_seconds);
    json.at("metrics").get_to(spec.metrics);
    spec.state = ReadObservationSpace(json.at("state"));
    if (json.value("draws", false)) spec.abilities = {Ability::kRender};
    for (const Json& group : json.at("groups")) {
      spec.groups.push_back(
          {.name = group.at("name"),
           .agents = group.at("agents"),
           .observation = ReadObservationSpace(group.at("observation")),
           .action = ReadActionSpace(group.at("action")),
           .masked = group.at("masked"),
           .layout = group.at("layout").is_null() ? "" : ToText(group["layout"])});
    }
  } catch (const Json::exception& error) {
    return InvalidArgument("cannot read what the environment is: ", error.what());
  }
  TROUPE_RETURN_IF_ERROR(CheckSpec(spec));
  return spec;
}

absl::Status CheckSpec(const EnvSpec& spec) {
  std::set<std::string> groups;
  std::set<std::string> agents;
  for (const AgentGroup& group : spec.groups) {
    TROUPE_RETURN_IF_ERROR(CheckName(group.name, IsPlainName(group.name),
                                     "a group: use a letter, and then letters, digits, _ or -",
                                     groups));
    if (group.agents.empty()) return InvalidArgument("the group ", group.name, " has no agents");
    for (const std::string& agent : group.agents)
      TROUPE_RETURN_IF_ERROR(CheckName(agent, true, "an agent", agents));
    const std::string& first = group.agents.front();
    TROUPE_RETURN_IF_ERROR(CheckSpace(group.observation, 1, "the observation of " + first));
    TROUPE_RETURN_IF_ERROR(CheckSpace(group.action, group.masked, "the action of " + first));
  }
  if (agents.empty() || agents.size() > kMaxAgents || spec.metrics.size() > kMaxMetrics) {
    return InvalidArgument("it has ", agents.size(), " agents and ", spec.metrics.size(),
                           " metrics, and may have 1 to ", kMaxAgents, " and up to ", kMaxMetrics);
  }
  std::set<std::string> metrics;
  for (const std::string& metric : spec.metrics) {
    const bool plain = std::ranges::all_of(metric, [](char c) {
      return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.' || c == '/';
    });
    TROUPE_RETURN_IF_ERROR(
        CheckName(metric, plain, "a metric: use letters, digits and _ - . /", metrics));
  }
  return CheckSpace(spec.state, 0, "the state");
}

}  // namespace troupe
