#include "play/policy.h"

#include <algorithm>
#include <utility>

#include "core/status.h"

namespace troupe {

Policy::Policy(PolicyWeights weights)
    : weights_(std::move(weights)), layers_(weights_.shape), packed_(layers_.packed_size()) {
  layers_.Pack(weights_.parameters.data(), packed_.data());
}

absl::Span<const float> Policy::log_stds() const {
  return absl::MakeSpan(weights_.parameters).last(weights_.shape.log_stds);
}

absl::Status Policy::CheckFits(const AgentGroup& group) const {
  const NetworkShape& shape = weights_.shape;
  const int64_t ids = weights_.agent_id ? std::ssize(weights_.agents) : 0;
  if (shape.inputs == group.observation.size() + ids && shape.outputs() == group.action.outputs() &&
      shape.log_stds == (group.action.continuous() ? shape.outputs() : 0)) {
    return absl::OkStatus();
  }
  return InvalidArgument("the policy \"", weights_.name, "\" takes ", shape.inputs - ids,
                         " numbers and gives ", shape.outputs(), ", which does not suit ",
                         group.agents.front(), ": ", Describe(group.observation), " and ",
                         Describe(group.action));
}

absl::StatusOr<LineUp> SeatByName(const EnvSpec& spec, std::vector<PolicyWeights> policies) {
  LineUp line_up(spec.agent_count());
  for (PolicyWeights& weights : policies) {
    const auto policy = std::make_shared<const Policy>(std::move(weights));
    const std::vector<std::string>& names = policy->weights().agents;
    for (int agent = 0; agent < spec.agent_count(); ++agent) {
      const auto found = std::ranges::find(names, spec.agent_name(agent));
      if (found != names.end()) line_up[agent] = {policy, static_cast<int>(found - names.begin())};
    }
  }
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    if (!line_up[agent].policy) return InvalidArgument("no policy plays ", spec.agent_name(agent));
  }
  return line_up;
}

}  // namespace troupe
