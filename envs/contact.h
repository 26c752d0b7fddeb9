// How MPE's and VMAS's discs push each other away: as a spring with a softened start.
#pragma once

#include <algorithm>
#include <cmath>

#include "envs/vec2.h"

namespace troupe {

inline constexpr double kContactSoftness = 0.001;

// On a body that is at `offset` from what it touches once they are `reach` apart.
inline Vec2 ContactForce(Vec2 offset, double reach, double stiffness) {
  const double distance = offset.Norm();
  if (distance == 0) return {};
  const double depth = (reach - distance) / kContactSoftness;
  const double softplus = std::max(depth, 0.0) + std::log1p(std::exp(-std::abs(depth)));
  return offset * (stiffness * kContactSoftness * softplus / distance);
}

}  // namespace troupe
