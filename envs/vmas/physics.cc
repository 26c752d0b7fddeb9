#include "envs/vmas/physics.h"

#include <algorithm>
#include <numbers>

#include "envs/contact.h"

namespace troupe::vmas {
namespace {

constexpr double kWallThickness = 4.0 / 600;

Vec2 Friction(Vec2 velocity, double friction, double time_step) {
  const double speed = velocity.Norm();
  if (speed == 0) return {};
  const auto along = [&](double v) {
    return -v / speed * std::min(friction, std::abs(v) / time_step);
  };
  return {along(velocity.x), along(velocity.y)};
}

}  // namespace

Vec2 ClampAxes(Vec2 vector, double limit) {
  return {std::clamp(vector.x, -limit, limit), std::clamp(vector.y, -limit, limit)};
}

void Physics::Advance(absl::Span<const Vec2> thrust, absl::Span<Vec2> position,
                      absl::Span<Vec2> velocity, absl::Span<Vec2> force) const {
  const size_t movers = velocity.size();
  const double step = time_step / substeps;
  for (int substep = 0; substep < substeps; ++substep) {
    std::ranges::copy(thrust, force.begin());
    for (size_t i = 0; i < movers; ++i) {
      const Vec2 place = position[i];
      // Unlike MPE's, a contact pushes only while the shapes overlap.
      const auto touch = [&](Vec2 other, double reach, Vec2* on_other) {
        if ((place - other).SquaredNorm() > reach * reach) return;
        const Vec2 push = ContactForce(place - other, reach, stiffness);
        force[i] = force[i] + push;
        if (on_other != nullptr) *on_other = *on_other - push;
      };
      for (size_t j = i + 1; j < movers; ++j) touch(position[j], 2 * radius, &force[j]);
      for (const Vec2 obstacle : position.subspan(movers, obstacles))
        touch(obstacle, radius + obstacle_radius, nullptr);
      for (const auto& [from, to] : walls) {
        touch({std::clamp(place.x, from.x, to.x), std::clamp(place.y, from.y, to.y)},
              radius + kWallThickness, nullptr);
      }
    }
    for (size_t i = 0; i < movers; ++i) {
      if (friction > 0) force[i] = force[i] + Friction(velocity[i], friction, step);
      velocity[i] =
          ClampAxes(velocity[i] * (substep == 0 ? 1 - drag : 1) + force[i] * step, max_velocity);
      position[i] = position[i] + velocity[i] * step;
    }
  }
}

Lidar::Lidar(int rays, double range) : range_(range) {
  for (int ray = 0; ray < rays; ++ray) {
    const double angle = 2 * std::numbers::pi * ray / rays;
    directions_.push_back({std::cos(angle), std::sin(angle)});
  }
}

void Lidar::Scan(Vec2 origin, absl::Span<const Vec2> discs, double radius, float* distances) const {
  std::fill_n(distances, directions_.size(), static_cast<float>(range_));
  for (const Vec2 centre : discs) {
    const Vec2 offset = centre - origin;
    const double squared = offset.SquaredNorm();
    if (squared == 0 || squared >= (range_ + radius) * (range_ + radius)) continue;
    for (size_t ray = 0; ray < directions_.size(); ++ray) {
      const double ahead = offset.Dot(directions_[ray]);
      const double half_chord_squared = radius * radius - squared + ahead * ahead;
      if (half_chord_squared <= 0 || ahead <= 0) continue;
      distances[ray] =
          std::min(distances[ray], static_cast<float>(ahead - std::sqrt(half_chord_squared)));
    }
  }
}

int Scattering::capacity() const {
  // Points that are dropped at random jam at 0.70 for each square of `spacing`, and on a line at
  // 0.75 for each length of it.
  const auto places = [this](double half) { return std::max(1.0, 2 * half / spacing + 0.5); };
  return static_cast<int>(std::min(1e6, 0.5 * places(extent.x) * places(extent.y)));
}

void Scattering::Place(absl::Span<Vec2> points, size_t first, RandomStream& random) const {
  constexpr int kTriesBeforeStartingAgain = 1000;
  int tries = 0;
  for (size_t placed = first; placed < points.size();) {
    const Vec2 point = {random.Uniform(-extent.x, extent.x), random.Uniform(-extent.y, extent.y)};
    const auto is_near = [&](Vec2 other) {
      return (other - point).SquaredNorm() < spacing * spacing;
    };
    if (std::ranges::none_of(points.first(placed), is_near)) {
      points[placed++] = point;
      tries = 0;
    } else if (++tries == kTriesBeforeStartingAgain) {
      placed = first;
      tries = 0;
    }
  }
}

}  // namespace troupe::vmas
