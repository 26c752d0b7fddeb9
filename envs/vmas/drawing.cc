#include "envs/vmas/drawing.h"

#include <algorithm>
#include <cmath>

#include "envs/canvas.h"

namespace troupe::vmas {
namespace {

Vec2 ViewOf(const Physics& physics, const Scene& scene) {
  if (physics.walls.empty()) return Vec2{1, 1} * ReachOf(scene.position);
  Vec2 reach;
  for (const auto [from, to] : physics.walls)
    reach = {std::max({reach.x, -from.x, to.x}), std::max({reach.y, -from.y, to.y})};
  return reach + Vec2{0.1, 0.1};
}

}  // namespace

Picture DrawScene(const Setup& setup, const Scene& scene, int size) {
  const Physics& physics = setup.physics;
  Canvas canvas(ViewOf(physics, scene), size);
  if (physics.walls.empty()) canvas.Arena();
  for (const Wall& wall : physics.walls) canvas.Line(wall.from, wall.to, kInk);
  const int movers = setup.agents + setup.scripted;
  for (const Vec2 place : scene.position.subspan(movers, physics.obstacles))
    canvas.Disc(place, physics.obstacle_radius, kFaint);
  for (int goal = 0; const Vec2 place : scene.position.last(setup.goals))
    canvas.Ring(place, physics.radius / 2, PlayerColour(goal++));
  for (int mover = 0; mover < movers; ++mover) {
    canvas.Disc(scene.position[mover], physics.radius,
                mover < setup.agents ? PlayerColour(mover) : kInk, 0.75F);
  }
  return canvas.picture();
}

}  // namespace troupe::vmas
