// What an algorithm's name means for the rest of a run, and which games it suits.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "core/spaces.h"
#include "nn/weights.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

enum class Family : uint8_t { kPolicyGradient, kQLearning, kDeterministic };

// How the Q-learner puts its agents' values together.
enum class Mixing : uint8_t { kNone, kSum, kMonotonic };

struct AlgorithmTraits {
  Family family;
  Head head;
  bool centralized;  // some network sees the whole game
  Mixing mixing = Mixing::kNone;
  bool clips = true;  // of the policy gradient: PPO's objective, and not the plain one
};

AlgorithmTraits TraitsOf(const v1::AlgorithmConfig& algorithm);

inline bool Replays(const v1::AlgorithmConfig& algorithm) {
  return TraitsOf(algorithm).family != Family::kPolicyGradient;
}

// Whether any network would read the environment's global state, if it has one.
bool ReadsState(const v1::AlgorithmConfig& algorithm);

Recording RecordingOf(const v1::Config& config);

// Adds the defaults that config.proto gives with the algorithm's name, or with its alignment's
// form.
v1::Config WithAlgorithmDefaults(const v1::Config& given);

// Refuses a combination that cannot work, with a SettingError that gives the reason.
absl::Status CheckSuitsGame(const v1::Config& config, const EnvSpec& env);

}  // namespace troupe
