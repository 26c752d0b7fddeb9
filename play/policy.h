// A policy that is ready to act, and who sits where.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/random.h"
#include "core/spaces.h"
#include "nn/inference.h"
#include "nn/weights.h"

namespace troupe {

namespace v1 {
class EnvConfig;
}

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

// A player that is no network.
struct Script {
  int favourite = -1;    // the action that it takes whenever that is legal, or else a random one
  std::string name;      // or it is one of the environment's
  std::string function;  // or the user's Python plays, as PythonBot takes it
  std::shared_ptr<const v1::EnvConfig> home;
};

struct Seat {
  static constexpr int kFrozen = -1;

  std::shared_ptr<const Policy> policy;  // with no script either, it plays at random
  int agent_id = 0;                      // which of the policy's agents it plays as
  float exploration = 0;                 // as in config.proto's ExplorationConfig
  std::shared_ptr<const Script> script;
  int learner = kFrozen;  // if it is one of a Programme's, the rest is taken from there

  // Fails unless it can play that agent.
  absl::Status CheckFits(const EnvSpec& spec, int agent) const;
};

// A seat for each of the environment's agents.
using LineUp = std::vector<Seat>;

// The same, of those that one player can take.
using Repertoire = std::vector<std::optional<Seat>>;

// Who plays in a round.
struct Programme {
  // NOLINTNEXTLINE(google-explicit-constructor): one line-up is the usual programme.
  Programme(LineUp line_up) : learners({std::move(line_up)}) {}
  Programme() = default;

  // Each one's newest policies, which take over at once.
  std::vector<LineUp> learners;
  // The line-up for an episode that begins in a slot, which then stays for the whole episode. The
  // result need last only until the next call. By default the first learner plays everyone.
  std::function<const LineUp&(int slot, RandomStream random)> draw;
};

// Each policy takes the agents that it was trained as.
Repertoire RepertoireOf(const EnvSpec& spec, std::vector<PolicyWeights> policies);

// The same, and fails unless they can play every agent.
absl::StatusOr<LineUp> SeatByName(const EnvSpec& spec, std::vector<PolicyWeights> policies);

// Whether `source` is meant as one of these: random, always:ACTION, script:NAME or
// python:FUNCTION.
bool IsScript(std::string_view source);
// `home` is for one in Python.
absl::StatusOr<Seat> ScriptedSeat(std::string_view source, const v1::EnvConfig& home);

}  // namespace troupe
