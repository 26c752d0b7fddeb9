// The batched interface that every environment implements.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/random.h"
#include "core/spaces.h"
#include "core/trajectory.h"
#include "envs/game_tree.h"
#include "envs/picture.h"

namespace troupe {

// One row for each lane, within a longer table: where a step's results go.
template <typename TableType>
struct Rows {
  TableType& table;
  int64_t first;  // lane i is row first + i
};

struct EpisodeStart {
  int lane = 0;
  uint64_t seed = 0;  // the source of all the episode's randomness
};

// Many independent copies of one game, called lanes. A lane's results depend only on its own seed
// and actions. Not thread-safe. tests/envs/conformance_test.cc holds every environment to this.
//
// An environment never resets by itself. When a step ends an episode, the caller keeps the final
// frame and then calls Reset, which writes over it.
class Environment {
 public:
  Environment() = default;
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  virtual ~Environment() = default;

  virtual const EnvSpec& spec() const = 0;

  // There are no lanes at first. Those that remain carry on, and new ones must be reset.
  virtual absl::Status Resize(int lanes) = 0;

  // Begins episodes, and writes every column of those lanes' frames.
  virtual absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) = 0;

  // Moves every lane one step, and writes every column of their outcomes and next frames. Actions
  // are legal and within bounds, and those of inactive agents mean nothing. So does the frame that
  // follows Ending::kAbandoned.
  virtual absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                            Rows<Frames> next) = 0;

  // Writes spec().metrics for the episode that `lane` has just ended.
  virtual void Measure(int /*lane*/, absl::Span<float> /*metrics*/) const {}

  // Writes what spec().scripts[script] would now do as `agent`, which is active, within its bounds.
  virtual void Advise(int /*script*/, int /*lane*/, int /*agent*/, RandomStream /*random*/,
                      absl::Span<float> /*action*/) const {}

  // Ability::kSetState. The numbers' meaning is the environment's own.
  virtual absl::StatusOr<std::vector<double>> GetState(int /*lane*/) const { return NoState(); }
  virtual absl::Status SetState(int /*lane*/, absl::Span<const double> /*state*/,
                                Rows<Frames> /*frames*/) {
    return NoState();
  }

  // Ability::kGameTree.
  virtual absl::StatusOr<GameTree> Tree() const {
    return absl::UnimplementedError(spec().name + " has no game tree");
  }

  // Ability::kRender. The longer side has at most `size` pixels.
  virtual absl::StatusOr<Picture> Draw(int /*lane*/, int /*size*/) {
    return absl::UnimplementedError(spec().name + " cannot draw itself");
  }

 private:
  absl::Status NoState() const {
    return absl::UnimplementedError(spec().name + " cannot get or set its state");
  }
};

using MadeEnvironment = absl::StatusOr<std::unique_ptr<Environment>>;

}  // namespace troupe
