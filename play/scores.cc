#include "play/scores.h"

#include <cmath>
#include <numeric>

namespace troupe {

NamedValues ScoreColumns(const Scores& scores) {
  NamedValues columns = {{"return_mean", scores.return_mean},
                         {"episode_length", scores.episode_length}};
  for (const auto& [policy, value] : scores.policy_returns)
    columns.emplace_back("return/" + policy, value);
  for (const auto& [metric, value] : scores.metrics) columns.emplace_back("env/" + metric, value);
  return columns;
}

double MeanReturn(const Episodes& episodes, int64_t episode, absl::Span<const int> agents) {
  double sum = 0;
  for (const int agent : agents) sum += episodes.returns().Row<float>(episode)[agent];
  return sum / static_cast<double>(agents.size());
}

Scores Score(const EnvSpec& spec, absl::Span<const PolicySpec> policies, const Episodes& episodes) {
  const auto mean_of = [&](auto value) {
    double sum = 0;
    for (int64_t episode = 0; episode < episodes.rows(); ++episode) sum += value(episode);
    return sum / static_cast<double>(episodes.rows());
  };
  const auto team_return = [&, agents = spec.agent_count()](int64_t episode) {
    const auto* returns = episodes.returns().Row<float>(episode);
    return std::accumulate(returns, returns + agents, 0.0) / agents;
  };

  Scores scores{.episodes = episodes.rows(), .return_mean = mean_of(team_return)};
  scores.return_std = std::sqrt(
      mean_of([&](int64_t e) { return std::pow(team_return(e) - scores.return_mean, 2); }));
  scores.episode_length = mean_of([&](int64_t e) { return *episodes.length().Row<float>(e); });
  for (const PolicySpec& policy : policies) {
    scores.policy_returns.emplace_back(
        policy.name, mean_of([&](int64_t e) { return MeanReturn(episodes, e, policy.agents); }));
  }
  for (size_t m = 0; m < spec.metrics.size(); ++m) {
    scores.metrics.emplace_back(
        spec.metrics[m], mean_of([&](int64_t e) { return episodes.metrics().Row<float>(e)[m]; }));
  }
  return scores;
}

}  // namespace troupe
