#include "envs/mpe/drawing.h"

#include "envs/canvas.h"

namespace troupe::mpe {
namespace {

void DrawSpeech(absl::Span<const float> words, Vec2 centre, Colour colour, Canvas& canvas) {
  constexpr double kSpacing = 0.04;
  Vec2 place = centre - Vec2{kSpacing * static_cast<double>(words.size() - 1) / 2, 0};
  for (const float loudness : words) {
    canvas.Disc(place, 0.4 * kSpacing, colour, 0.2F + 0.8F * loudness);
    place.x += kSpacing;
  }
}

}  // namespace

Picture DrawScene(const Setup& setup, const Scene& scene, int size) {
  const double reach = ReachOf(scene.position);
  Canvas canvas({reach, reach}, size);
  canvas.Arena();
  const Body& landmark = setup.landmark_body;
  for (const Vec2 place : scene.landmark)
    canvas.Disc(place, landmark.radius, kInk, landmark.collides ? 0.5F : 1);
  // A lone goal is the second agent's, or its team's. Of two, each agent knows the other's.
  for (int goal = 0; goal < setup.goals; ++goal) {
    canvas.Ring(scene.GoalPosition(goal), landmark.radius * (1.8 + 0.5 * goal),
                PlayerColour(1 - goal));
  }
  int agent = 0;
  for (int side = 0; const Team& team : setup.teams) {
    for (const int end = agent + team.size; agent < end; ++agent) {
      const Colour colour = PlayerColour(setup.opposed ? side : agent);
      const Vec2 place = scene.position[agent];
      canvas.Disc(place, team.body.radius, colour, 0.75F);
      if (team.speaks)
        DrawSpeech(scene.SpeechOf(agent), place + Vec2{0, 2 * team.body.radius}, colour, canvas);
    }
    ++side;
  }
  return canvas.picture();
}

}  // namespace troupe::mpe
