#pragma once

#include <map>
#include <string>

#include "core/json.h"
#include "play/scores.h"

namespace troupe {

// The keys that `train --json` and `eval --json` share. NaN becomes null.
inline Json ToJson(const Scores& scores) {
  const auto object = [](const NamedValues& values) {
    return std::map<std::string, double>(values.begin(), values.end());
  };
  return {{"return_mean", scores.return_mean},
          {"return_std", scores.return_std},
          {"policy_returns", object(scores.policy_returns)},
          {"episode_length", scores.episode_length},
          {"metrics", object(scores.metrics)}};
}

}  // namespace troupe
