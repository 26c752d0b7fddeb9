#include "play/policy.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "troupe/v1/env_config.pb.h"

namespace troupe {

Policy::Policy(PolicyWeights weights)
    : weights_(std::move(weights)), network_(weights_.shape, weights_.parameters) {}

absl::Span<const float> Policy::log_stds() const {
  return absl::MakeSpan(weights_.parameters).last(weights_.shape.log_stds);
}

absl::Status Policy::CheckFits(const AgentGroup& group) const {
  const NetworkShape& shape = weights_.shape;
  const int64_t ids = weights_.agent_id ? std::ssize(weights_.agents) : 0;
  if (shape.inputs == group.observation.size() + ids && shape.outputs() == group.action.outputs() &&
      shape.log_stds == (weights_.head == Head::kStochastic ? group.action.dimensions() : 0) &&
      (weights_.head != Head::kValues || !group.action.continuous())) {
    return absl::OkStatus();
  }
  return InvalidArgument("the policy \"", weights_.name, "\" takes ", shape.inputs - ids,
                         " numbers and gives ", shape.outputs(), ", which does not suit ",
                         group.agents.front(), ": ", Describe(group.observation), " and ",
                         Describe(group.action));
}

absl::Status Seat::CheckFits(const EnvSpec& spec, int agent) const {
  const AgentGroup& group = spec.groups[spec.Locate(agent).group];
  if (policy != nullptr) return policy->CheckFits(group);
  if (script != nullptr && !script->name.empty() &&
      std::ranges::count(spec.scripts, script->name) == 0) {
    return InvalidArgument(spec.name, " has no script \"", script->name, "\"; ",
                           spec.scripts.empty() ? "use random, always:ACTION or your own in Python"
                                                : Suggest(script->name, spec.scripts));
  }
  if (script == nullptr || script->favourite < 0 ||
      (!group.action.continuous() && script->favourite < std::ranges::min(group.action.choices)))
    return absl::OkStatus();
  return InvalidArgument("always:", script->favourite, " does not suit ", spec.agent_name(agent),
                         ", whose action is ", Describe(group.action));
}

Repertoire RepertoireOf(const EnvSpec& spec, std::vector<PolicyWeights> policies) {
  std::map<std::string, std::optional<Seat>> seats;
  for (PolicyWeights& weights : policies) {
    const auto policy = std::make_shared<const Policy>(std::move(weights));
    for (int id = 0; const std::string& name : policy->weights().agents)
      seats[name] = {policy, id++};
  }
  Repertoire repertoire(spec.agent_count());
  for (int agent = 0; agent < spec.agent_count(); ++agent)
    repertoire[agent] = seats[spec.agent_name(agent)];
  return repertoire;
}

absl::StatusOr<LineUp> SeatByName(const EnvSpec& spec, std::vector<PolicyWeights> policies) {
  LineUp line_up;
  for (const std::optional<Seat>& seat : RepertoireOf(spec, std::move(policies))) {
    const auto agent = static_cast<int>(line_up.size());
    if (!seat) return InvalidArgument("no policy plays ", spec.agent_name(agent));
    TROUPE_RETURN_IF_ERROR(seat->CheckFits(spec, agent));
    line_up.push_back(*seat);
  }
  return line_up;
}

bool IsScript(std::string_view source) {
  return absl::EqualsIgnoreCase(source, "random") ||
         absl::StartsWithIgnoreCase(source, "always:") ||
         absl::StartsWithIgnoreCase(source, "script:") ||
         absl::StartsWithIgnoreCase(source, "python:");
}

absl::StatusOr<Seat> ScriptedSeat(std::string_view source, const v1::EnvConfig& home) {
  if (absl::EqualsIgnoreCase(source, "random")) return Seat();
  const std::string_view argument = absl::StripAsciiWhitespace(source.substr(source.find(':') + 1));
  Script script;
  if (absl::StartsWithIgnoreCase(source, "python:") && !argument.empty()) {
    script = {.function = std::string(argument), .home = std::make_shared<v1::EnvConfig>(home)};
  } else if (absl::StartsWithIgnoreCase(source, "script:") && !argument.empty()) {
    script.name = absl::StrReplaceAll(absl::AsciiStrToLower(argument), {{"-", "_"}, {" ", "_"}});
  } else if (!absl::StartsWithIgnoreCase(source, "always:") ||
             !absl::SimpleAtoi(argument, &script.favourite) || script.favourite < 0) {
    return InvalidArgument("\"", source,
                           "\" is no script; write it as in always:0, script:tit_for_tat or "
                           "python:./bot.py:act");
  }
  return Seat{.script = std::make_shared<const Script>(std::move(script))};
}

}  // namespace troupe
