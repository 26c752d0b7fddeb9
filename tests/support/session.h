// What the tests of algorithms share.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/settings.h"
#include "learner/algorithm.h"
#include "learner/schedule.h"
#include "play/algorithms.h"
#include "play/evaluate.h"
#include "play/rollout.h"
#include "play/scores.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

#define SKIP_WITHOUT_GPU()                           \
  if (const absl::Status gpu = FindGpu(); !gpu.ok()) \
  GTEST_SKIP() << "NEEDS A GPU: " << gpu.message()

namespace troupe {

inline absl::Status FindGpu() {
  const RunPlan plan = PlanFor(MakeAimGame()->spec(), "device: cuda\nalgorithm: {name: mappo}");
  return MakeAlgorithm(plan).status();
}

// Naming an algorithm in config.proto is enough to put it through the suites.
inline std::vector<std::string> AlgorithmNames() {
  std::vector<std::string> names;
  for (int i = 1; i < v1::AlgorithmName_descriptor()->value_count(); ++i) {
    names.push_back(ChoiceName(*v1::AlgorithmName_descriptor()->value(i)));
  }
  return names;
}

inline AlgorithmTraits TraitsOf(const std::string& name) {
  return TraitsOf(
      PlanFor(MakeAimGame()->spec(), "algorithm: {name: " + name + "}").config.algorithm());
}

inline bool TakesContinuousActions(const std::string& name) {
  const RunPlan plan = PlanFor(MakeAimGame()->spec(), "algorithm: {name: " + name + "}");
  return CheckSuitsGame(plan.config, plan.env).ok();
}

// `algorithm: {...}`, with settings under which it learns from its first round.
inline std::string AlgorithmYaml(const std::string& name, std::string_view more) {
  const bool replays = TraitsOf(name).family != Family::kPolicyGradient;
  return absl::StrCat(
      "algorithm: {name: ", name, ", ",
      replays ? "replay: {warmup_steps: 1, steps: 20000, prioritized: true}, batch_size: 48, " : "",
      more, "}\n");
}

// Settings of `model` with every kind of layer that the algorithm takes.
inline std::string EveryLayer(const std::string& name) {
  const bool recurrent = TraitsOf(name).family != Family::kDeterministic;
  return absl::StrCat("normalize_observations: true, layer_norm: true",
                      recurrent ? ", recurrent: true, recurrent_size: 16, chunk_length: 3" : "");
}

// The first measurement of that name.
inline double Measured(const std::vector<Measurement>& measurements, std::string_view name) {
  for (const Measurement& measured : measurements) {
    if (measured.quantity.name == name) return measured.value;
  }
  throw std::out_of_range(std::string(name));
}

// A run in one thread, with no lag.
struct Session {
  Session(std::unique_ptr<Environment> env, const std::string& yaml)
      : plan(PlanFor(env->spec(), yaml)),
        rollout(std::move(env), 1, plan.config.rollout().length(), plan.env.recording) {}

  LineUp Seats() const { return Must(SeatByName(plan.env, algorithm->Policies())); }

  // The finished policies' mean return.
  double GreedyReturn(std::unique_ptr<Environment> env) const {
    const Episodes episodes = Must(Evaluate(std::move(env), Seats(), {.choice = Choice::kGreedy}));
    return Score(plan.env, plan.policies, episodes).return_mean;
  }

  // To `total_steps`.
  void Train() {
    while (round < plan.total_rounds()) Must(Learn(Play()));
  }

  // A new policy is almost uniform, whatever it sees or recalls. This gives it opinions.
  void Scramble() const {
    Arrays state = algorithm->Save();
    RandomStream random(3);
    for (auto& [name, array] : state) {
      if (!name.ends_with("/parameters")) continue;
      for (float& value : array.values) value += 0.1F * random.Normal();
    }
    Must(algorithm->Load(state));
  }

  Trajectory Play() {
    Trajectory trajectory(plan.env);
    LineUp seats = Seats();
    for (Seat& seat : seats) seat.exploration = Exploration(plan, round);
    Must(rollout.Play(round++, FirstSlots(plan.config.rollout().envs()), seats, trajectory));
    return trajectory;
  }

  Batch& Close(const Trajectory& trajectory) {
    Batch& batch = batches.at(closed++ % batches.size());
    Assemble({trajectory}, batch.trajectory);
    transitions.Close(batch);
    return batch;
  }

  Algorithm::Update Prepare(const Trajectory& trajectory) {
    const auto update = algorithm->Prepare(Close(trajectory), round - 1);
    return update.ok() ? *update : [status = update.status()] { return status; };
  }

  absl::StatusOr<std::vector<Measurement>> Learn(const Trajectory& trajectory) {
    return Prepare(trajectory)();
  }

  RunPlan plan;
  Rollout rollout;
  std::unique_ptr<Algorithm> algorithm = Must(MakeAlgorithm(plan));
  std::array<Batch, 2> batches = {Batch(plan.env, algorithm->batch_memory()),
                                  Batch(plan.env, algorithm->batch_memory())};
  size_t closed = 0;
  Transitions transitions{plan.env};
  int64_t round = 0;
};

}  // namespace troupe
