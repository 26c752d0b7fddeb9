#include "play/policy.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/status.h"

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

absl::Status SeatByName(const EnvSpec& spec, std::vector<PolicyWeights> policies,
                        absl::Span<const int> agents, LineUp& line_up) {
  std::map<std::string, Seat> seats;
  for (PolicyWeights& weights : policies) {
    const auto policy = std::make_shared<const Policy>(std::move(weights));
    for (int id = 0; const std::string& name : policy->weights().agents)
      seats[name] = {policy, id++};
  }
  for (const int agent : agents) {
    const auto seat = seats.find(spec.agent_name(agent));
    if (seat == seats.end()) return InvalidArgument("no policy plays ", spec.agent_name(agent));
    TROUPE_RETURN_IF_ERROR(seat->second.policy->CheckFits(spec.groups[spec.Locate(agent).group]));
    line_up[agent] = seat->second;
  }
  return absl::OkStatus();
}

absl::StatusOr<LineUp> SeatByName(const EnvSpec& spec, std::vector<PolicyWeights> policies) {
  std::vector<int> agents(spec.agent_count());
  std::iota(agents.begin(), agents.end(), 0);
  LineUp line_up(agents.size());
  TROUPE_RETURN_IF_ERROR(SeatByName(spec, std::move(policies), agents, line_up));
  return line_up;
}

}  // namespace troupe
