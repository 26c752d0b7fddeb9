// The state and physics of a batch of particle worlds.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "envs/mpe/scenario.h"

namespace troupe::mpe {

// Entities are the agents and then the landmarks.
class World {
 public:
  // `damping` is the share of its velocity that an agent loses in a step.
  World(Setup setup, double damping);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() = default;

  const Setup& setup() const { return setup_; }
  int lanes() const { return static_cast<int>(age_.size()); }
  // Steps since the lane was scattered.
  int age(int lane) const { return age_[lane]; }
  Scene scene(int lane) const;

  void Resize(int lanes);

  // Puts everything at rest, at random places.
  void Scatter(int lane, uint64_t seed);

  // What an agent is saying, to overwrite.
  absl::Span<float> Speech(int lane, int agent);

  // One time step. `thrust` holds each agent's chosen direction.
  void Advance(int lane, absl::Span<const Vec2> thrust);
  // Straight after Advance: puts an agent where it would now be, had it not thrust on the step
  // before. A second call puts it back.
  void SwapWithIdle(int lane, int agent);

  // Entities' positions, agents' velocities, agents' speech, goals, and age.
  std::vector<double> GetState(int lane) const;
  absl::Status SetState(int lane, absl::Span<const double> state);

 private:
  // Two entities that can touch. The first is an agent.
  struct Pair {
    int first;
    int second;
    double reach;  // the sum of their radii
  };

  Setup setup_;
  double damping_;
  std::vector<const Team*> team_;  // of each agent, within setup_
  std::vector<Pair> pairs_;
  int64_t agents_;
  int64_t entities_;

  std::vector<Vec2> position_;  // [lane][entity]
  std::vector<Vec2> velocity_;  // [lane][agent]
  std::vector<Vec2> coasting_;  // [lane][agent]: the velocity, less the latest thrust
  std::vector<float> speech_;   // [lane][agent][word]
  std::vector<int> goal_;       // [lane][goal]
  std::vector<int> age_;        // [lane]

  // [agent], of the lane that was advanced last.
  std::vector<Vec2> contact_;
  std::vector<Vec2> idle_position_;
};

}  // namespace troupe::mpe
