// Replays episodes in a native environment, for the oracle tests to compare.
//
// Reads {"name", "params", "episodes": [{"state", "actions": [step][agent][part]}]}, and writes the
// spaces, the first states of some seeds, and each episode's frames.
#include <iostream>
#include <memory>

#include "core/json.h"
#include "core/log.h"
#include "core/status.h"
#include "envs/registry.h"

namespace troupe {
namespace {

Json Observations(const EnvSpec& spec, const Frames& frames) {
  Json observations = Json::array();
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    const auto [group, member] = spec.Locate(agent);
    const int64_t size = spec.groups[group].observation.size();
    const float* values = frames.observation(group).Row<float>(0) + member * size;
    observations.push_back(std::vector(values, values + size));
  }
  return observations;
}

void SetActions(const EnvSpec& spec, const Json& actions, Decisions& decisions) {
  for (int agent = 0; agent < spec.agent_count(); ++agent) {
    const auto [group, member] = spec.Locate(agent);
    const ActionSpace& space = spec.groups[group].action;
    for (int at = member * space.size(); const Json& part : actions.at(agent)) {
      if (space.continuous()) {
        part.get_to(decisions.action(group).Row<float>(0)[at++]);
      } else {
        part.get_to(decisions.action(group).Row<int32_t>(0)[at++]);
      }
    }
  }
}

absl::Status Replay(const Json& request) {
  TROUPE_ASSIGN_OR_RETURN(
      const std::unique_ptr<Environment> env,
      MakeEnvironment(request.at("name").get<std::string>(), ToText(request.at("params"))));
  const EnvSpec& spec = env->spec();
  Trajectory one(spec);
  one.Reshape(1, {0});
  TROUPE_RETURN_IF_ERROR(env->Resize(1));

  Json answer;
  for (const AgentGroup& group : spec.groups) {
    for (const std::string& agent : group.agents)
      answer["action_spaces"][agent] = Describe(group.action);
  }
  for (uint64_t seed = 0; seed < request.at("resets"); ++seed) {
    TROUPE_RETURN_IF_ERROR(env->Reset({{0, seed}}, {one.frames, 0}));
    TROUPE_ASSIGN_OR_RETURN(answer["starts"][seed], env->GetState(0));
  }
  for (const Json& episode : request.at("episodes")) {
    TROUPE_RETURN_IF_ERROR(
        env->SetState(0, episode.at("state").get<std::vector<double>>(), {one.frames, 0}));
    Json steps = Json::array({{{"observations", Observations(spec, one.frames)}}});
    for (const Json& actions : episode.at("actions")) {
      SetActions(spec, actions, one.decisions);
      TROUPE_RETURN_IF_ERROR(env->Step(one.decisions, {one.outcomes, 0}, {one.frames, 0}));
      const Column& reward = one.outcomes.reward();
      steps.push_back({{"observations", Observations(spec, one.frames)},
                       {"rewards", std::vector(reward.Row<float>(0), reward.Row<float>(1))},
                       {"terminated", one.ending(0, 0) == Ending::kTerminated},
                       {"truncated", one.ending(0, 0) == Ending::kTruncated}});
    }
    answer["episodes"].push_back(steps);
  }
  std::cout << answer;
  return absl::OkStatus();
}

}  // namespace
}  // namespace troupe

int main() {
  try {
    return troupe::ReportExit(troupe::Replay(troupe::Json::parse(std::cin)));
  } catch (const std::exception& error) {
    return troupe::ReportExit(absl::InvalidArgumentError(error.what()));
  }
}
