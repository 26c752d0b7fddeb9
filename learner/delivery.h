// Puts one lease's part of a round in its place, as it arrives.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "core/trajectory.h"

namespace troupe {

// Deliveries of different slots may fill one round from several threads at once.
class Delivery {
 public:
  // Lane i of `round` is slot i. It must have its shape and no episodes yet, and outlive this.
  Delivery(std::vector<int> slots, Trajectory& round);

  const std::vector<int>& slots() const { return slots_; }
  bool complete() const { return next_step_ == round_.steps; }

  // Takes the next stretch of these slots' round. An error changes nothing.
  absl::Status Add(const Trajectory& stretch);

  // Episodes have their places only when the whole round is in and its endings are indexed.
  void PlaceEpisodes() const;

 private:
  // Neighbouring lanes that hold neighbouring slots.
  struct Run {
    int lane;
    int count;
  };

  std::vector<int> slots_;
  std::vector<Run> runs_;
  Trajectory& round_;
  int next_step_ = 0;

  std::vector<Moment> endings_;  // within the round
  Frames finals_;
  Episodes episodes_;
};

}  // namespace troupe
