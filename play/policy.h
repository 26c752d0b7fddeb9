// A policy that is ready to act, and who sits where.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/spaces.h"

#include "nn/inference.h"
#include "nn/weights.h"

namespace troupe {

// Immutable, so any number of rollouts can share it.
class Policy {
 public:
  explicit Policy(PolicyWeights weights);

  const PolicyWeights& weights() const { return weights_; }
  // Of a Gaussian head: one for each dimension.
  absl::Span<const float> log_stds() const;

  // Fails unless the policy's inputs and outputs suit `group`.
  absl::Status CheckFits(const AgentGroup& group) const;

  const Inference& network() const { return network_; }

 private:
  PolicyWeights weights_;
  Inference network_;
};

struct Seat {
  std::shared_ptr<const Policy> policy;  // null for one who plays at random
  int agent_id = 0;                      // which of the policy's agents it plays as
  float exploration = 0;                 // as in config.proto's ExplorationConfig
};

// A seat for each of the environment's agents.
using LineUp = std::vector<Seat>;

// Seats `agents` at the policies that were trained as them.
absl::Status SeatByName(const EnvSpec& spec, std::vector<PolicyWeights> policies,
                        absl::Span<const int> agents, LineUp& line_up);
// Of every agent.
absl::StatusOr<LineUp> SeatByName(const EnvSpec& spec, std::vector<PolicyWeights> policies);

}  // namespace troupe
