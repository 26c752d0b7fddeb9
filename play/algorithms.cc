#include "play/algorithms.h"

#include <cmath>
#include <string>

#include "absl/strings/match.h"
#include "core/league_settings.h"
#include "core/setting_error.h"
#include "core/settings.h"
#include "core/status.h"

namespace troupe {
namespace {

const google::protobuf::EnumValueDescriptor& Entry(const v1::AlgorithmConfig& algorithm) {
  return *v1::AlgorithmName_descriptor()->FindValueByNumber(algorithm.name());
}

absl::Status CheckActions(const v1::AlgorithmConfig& algorithm, const EnvSpec& env,
                          const AgentGroup& group) {
  const ActionSpace& space = group.action;
  if (!space.continuous()) return absl::OkStatus();
  const std::string name = ChoiceName(Entry(algorithm));
  const Family family = TraitsOf(algorithm).family;
  const std::string_view remedy = absl::StrContains(env.params, "\"continuous_actions\"")
                                      ? "set env.params.continuous_actions to false"
                                      : "make them discrete";
  if (family == Family::kQLearning) {
    return SettingError("algorithm.name", name, " takes the best of a list of actions, and ",
                        group.agents.front(), "'s are continuous; ", remedy,
                        ", or use maddpg, matd3 or mappo");
  }
  if (algorithm.advantage() == v1::ADVANTAGE_COUNTERFACTUAL) {
    return SettingError(
        algorithm.name() == v1::ALGORITHM_NAME_COMA ? "algorithm.name" : "algorithm.advantage",
        "the counterfactual advantage averages over a list of actions, and ", group.agents.front(),
        "'s are continuous; ", remedy, ", or use mappo's default advantage");
  }
  for (int d = 0; family == Family::kDeterministic && d < space.dimensions(); ++d) {
    if (std::isfinite(space.high[d] - space.low[d])) continue;
    return SettingError("algorithm.name", name, " squashes an action into its bounds, and ",
                        group.agents.front(), "'s has none; bound it, or use mappo");
  }
  return absl::OkStatus();
}

}  // namespace

AlgorithmTraits TraitsOf(const v1::AlgorithmConfig& algorithm) {
  switch (algorithm.name()) {
    case v1::ALGORITHM_NAME_AA:
      return {Family::kPolicyGradient, Head::kStochastic, /*centralized=*/false, Mixing::kNone,
              /*clips=*/false};
    case v1::ALGORITHM_NAME_IPPO:
    case v1::ALGORITHM_NAME_PAA:
      return {Family::kPolicyGradient, Head::kStochastic, /*centralized=*/false};
    case v1::ALGORITHM_NAME_IQL:
      return {Family::kQLearning, Head::kValues, /*centralized=*/false};
    case v1::ALGORITHM_NAME_VDN:
      return {Family::kQLearning, Head::kValues, /*centralized=*/false, Mixing::kSum};
    case v1::ALGORITHM_NAME_QMIX:
      return {Family::kQLearning, Head::kValues, /*centralized=*/true, Mixing::kMonotonic};
    case v1::ALGORITHM_NAME_MADDPG:
    case v1::ALGORITHM_NAME_MATD3:
      return {Family::kDeterministic, Head::kSquashed, /*centralized=*/true};
    default:
      return {Family::kPolicyGradient, Head::kStochastic, /*centralized=*/true};
  }
}

bool ReadsState(const v1::AlgorithmConfig& algorithm) {
  return TraitsOf(algorithm).centralized &&
         algorithm.critic_input() != v1::CRITIC_INPUT_OBSERVATIONS;
}

Recording RecordingOf(const v1::Config& config) {
  return {.memory_size = config.model().recurrent() ? config.model().recurrent_size() : 0,
          .default_rewards = config.algorithm().advantage() == v1::ADVANTAGE_DIFFERENCE,
          .summed_rewards = config.algorithm().reward() == v1::REWARD_SUMMED};
}

v1::Config WithAlgorithmDefaults(const v1::Config& given) {
  v1::Config config = Entry(given.algorithm()).options().GetExtension(v1::defaults);
  config.MergeFrom(given);
  if (const v1::AlgorithmConfig& algorithm = config.algorithm();
      algorithm.advantage() == v1::ADVANTAGE_ALIGNED && !algorithm.alignment().has_beta()) {
    const bool discounted = algorithm.alignment().form() == v1::ALIGNMENT_FORM_DISCOUNTED;
    config.mutable_algorithm()->mutable_alignment()->set_beta(discounted ? 0.1 : 1);
  }
  return config;
}

absl::Status CheckSuitsGame(const v1::Config& config, const EnvSpec& env) {
  const v1::AlgorithmConfig& algorithm = config.algorithm();
  const AlgorithmTraits traits = TraitsOf(algorithm);
  const std::string name = ChoiceName(Entry(algorithm));
  for (const AgentGroup& group : env.groups)
    TROUPE_RETURN_IF_ERROR(CheckActions(algorithm, env, group));
  if (traits.mixing != Mixing::kNone && env.opposed && !HasLeague(config)) {
    return SettingError("algorithm.name", name, " trains all the agents as one team, and in ",
                        env.name,
                        " they play against each other; use iql, maddpg or mappo, or a league");
  }
  if (traits.family == Family::kDeterministic && config.model().recurrent()) {
    return SettingError("model.recurrent", name,
                        " has no recurrent critic; remove model.recurrent, or use mappo or qmix");
  }
  if (Replays(algorithm) && algorithm.critic_input() == v1::CRITIC_INPUT_AGENT_SPECIFIC) {
    return SettingError("algorithm.critic_input", name,
                        " values all its agents from one input; use state or observations");
  }
  if (algorithm.advantage() == v1::ADVANTAGE_COUNTERFACTUAL && !traits.centralized) {
    return SettingError("algorithm.advantage",
                        "a counterfactual critic sees everyone's actions, which ", name,
                        "'s may not; use coma");
  }
  if (RecordingOf(config).default_rewards && RecordingOf(config).summed_rewards) {
    return SettingError("algorithm.reward",
                        "a default action's effect is known only on the agent's own reward; remove "
                        "algorithm.reward, or use coma");
  }
  if (RecordingOf(config).default_rewards && !env.Has(Ability::kDefaultActionRewards)) {
    return SettingError(
        "algorithm.advantage", env.name,
        " cannot say what a default action would have earned, as matrix games and "
        "MPE's tasks without speech can; with discrete actions, coma learns that instead");
  }
  return absl::OkStatus();
}

}  // namespace troupe
