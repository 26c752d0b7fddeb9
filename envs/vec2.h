// A point or a direction on the plane.
#pragma once

#include <cmath>

namespace troupe {

// Doubles, because contact magnifies rounding from step to step.
struct Vec2 {
  double x = 0;
  double y = 0;

  Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
  Vec2 operator-(Vec2 other) const { return {x - other.x, y - other.y}; }
  Vec2 operator*(double factor) const { return {x * factor, y * factor}; }
  double Dot(Vec2 other) const { return x * other.x + y * other.y; }
  double SquaredNorm() const { return Dot(*this); }
  double Norm() const { return std::sqrt(SquaredNorm()); }
  // The same direction, and at most that long.
  Vec2 Within(double length) const {
    return SquaredNorm() > length * length ? *this * (length / Norm()) : *this;
  }
};

}  // namespace troupe
