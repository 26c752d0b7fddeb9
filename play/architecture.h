// Which networks a run's settings call for.
#pragma once

#include "absl/status/status.h"
#include "core/policy_mapping.h"
#include "nn/network.h"
#include "play/run_plan.h"

namespace troupe {

// What a network reads: `grids` grids, then other numbers, and last `ids` that are never
// standardised: actions, and a one-hot agent id.
struct NetworkInput {
  int64_t size = 0;
  Grid grid;
  int grids = 0;  // 0 unless they are to be convolved
  int ids = 0;
  bool flat_pixels = false;  // among the other numbers
};

// What a critic is shown.
struct CriticView {
  // Then each policy has a critic, which takes a sample for each of its agents' observations.
  // Otherwise one critic takes a sample for each env step, and has an output for every agent.
  bool own_observation = false;
  bool state = false;
  bool all_observations = false;
};

CriticView ViewOfCritics(const RunPlan& plan);

NetworkInput PolicyInput(const RunPlan& plan, const PolicySpec& policy);
// `policy` is null for the global critic. Its parts come in the order of CriticView's.
NetworkInput CriticInput(const RunPlan& plan, const PolicySpec* policy);

NetworkShape PolicyShape(const RunPlan& plan, const PolicySpec& policy);
NetworkShape CriticShape(const RunPlan& plan, const PolicySpec* policy);

// Where a policy's agents start among everyone's actions, each of which takes a policy's outputs.
// For null, where they all end.
int64_t JointActionStart(const RunPlan& plan, const PolicySpec* policy);

// These are feed-forward, and read what the global critic would: the state or all observations.
// QMIX's, whose outputs are the weights and biases of its mixer.
NetworkShape HypernetworkShape(const RunPlan& plan);
// MADDPG's. It reads everyone's actions too, and has an output for each of the policy's agents.
NetworkShape ActionCriticShape(const RunPlan& plan, const PolicySpec& policy);
// COMA's. It reads an agent's observation first, and the others' actions and its id last. It has an
// output for each of that agent's choices, and one that is added to them all.
NetworkShape CounterfactualShape(const RunPlan& plan, const PolicySpec& policy);

// Refuses convolutions that do not fit, and networks that are too large, with a SettingError.
absl::Status CheckNetworks(const RunPlan& plan);

}  // namespace troupe
