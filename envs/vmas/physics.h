// Discs of unit mass among discs and walls that stay put, by the rules of VMAS (Bettini et al.,
// 2022).
#pragma once

#include <limits>
#include <vector>

#include "absl/types/span.h"
#include "core/random.h"
#include "envs/vec2.h"

namespace troupe::vmas {

// Along one of the axes, with `from` the lower end.
struct Wall {
  Vec2 from;
  Vec2 to;
};

struct Physics {
  double radius = 0.05;  // of the discs that move
  int obstacles = 0;     // discs that do not
  double obstacle_radius = 0;
  std::vector<Wall> walls;
  double time_step = 0.1;
  int substeps = 1;
  double drag = 0.25;
  double friction = 0;
  double stiffness = 100;
  double max_velocity = std::numeric_limits<double>::infinity();  // on each axis

  // One time step. `position` has the moving discs and then the obstacles, and `force` is room for
  // the former.
  void Advance(absl::Span<const Vec2> thrust, absl::Span<Vec2> position, absl::Span<Vec2> velocity,
               absl::Span<Vec2> force) const;
};

Vec2 ClampAxes(Vec2 vector, double limit);

// Rays at even angles, the first along x.
class Lidar {
 public:
  Lidar(int rays, double range);

  int rays() const { return static_cast<int>(directions_.size()); }
  // Writes each ray's distance to the nearest of `discs`, or else the range. A disc is seen only
  // while its centre is ahead, so never one that is centred on `origin`.
  void Scan(Vec2 origin, absl::Span<const Vec2> discs, double radius, float* distances) const;

 private:
  std::vector<Vec2> directions_;
  double range_;
};

// Points at random within +-`extent`, of which no two are nearer than `spacing`.
struct Scattering {
  Vec2 extent;
  double spacing;

  // The most that it is sure to find room for soon.
  int capacity() const;
  // Those before `first` stay where they are.
  void Place(absl::Span<Vec2> points, size_t first, RandomStream& random) const;
};

}  // namespace troupe::vmas
