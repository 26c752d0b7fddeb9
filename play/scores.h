// Averages over episodes, as training and `eval` both report them.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "core/policy_mapping.h"
#include "core/spaces.h"
#include "core/trajectory.h"

namespace troupe {

using NamedValues = std::vector<std::pair<std::string, double>>;

// Without episodes, every value is NaN.
struct Scores {
  int64_t episodes = 0;
  double return_mean = 0;  // an episode's return is the mean over its agents
  double return_std = 0;
  double episode_length = 0;
  NamedValues policy_returns;
  NamedValues metrics;
};

// As columns of metrics.csv and evaluations.csv.
NamedValues ScoreColumns(const Scores& scores);

// One episode's return, averaged over some agents.
double MeanReturn(const Episodes& episodes, int64_t episode, absl::Span<const int> agents);

Scores Score(const EnvSpec& spec, absl::Span<const PolicySpec> policies, const Episodes& episodes);

}  // namespace troupe
