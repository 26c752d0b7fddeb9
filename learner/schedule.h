#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "play/algorithms.h"
#include "play/run_plan.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// The share of a quantity that is left once `progress`, from 0 to 1, of the run is done.
inline double Remaining(v1::Schedule schedule, double progress) {
  switch (schedule) {
    case v1::SCHEDULE_LINEAR:
      return 1 - progress;
    case v1::SCHEDULE_COSINE:
      return (1 + std::cos(std::numbers::pi * progress)) / 2;
    default:
      return 1;
  }
}

inline double CriticLearningRate(const v1::AlgorithmConfig& config) {
  return config.has_critic_learning_rate() ? config.critic_learning_rate() : config.learning_rate();
}

// A quantity that a response to a change has raised to `peak`, once only `stir` of that is left.
inline double Stirred(double usual, double peak, double stir) {
  return usual + stir * std::max(0.0, peak - usual);
}

// How much the weights of that many rounds are played with.
inline float Exploration(const RunPlan& plan, int64_t rounds, double stir = 0) {
  if (!Replays(plan.config.algorithm())) return 0;
  const v1::ExplorationConfig& config = plan.config.algorithm().exploration();
  const double usual = std::lerp(config.start(), config.end(),
                                 std::min(1.0, plan.ShareDone(rounds) / config.fraction()));
  return static_cast<float>(Stirred(usual, plan.config.monitor().response().exploration(), stir));
}

}  // namespace troupe
