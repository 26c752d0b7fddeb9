// Draws the native environments that are played on a plane.
#pragma once

#include "absl/types/span.h"
#include "envs/picture.h"
#include "envs/vec2.h"

struct plutovg_canvas;
struct plutovg_surface;

namespace troupe {

inline constexpr Colour kInk = {55, 60, 70};
inline constexpr Colour kFaint = {222, 225, 230};

// Neighbours differ, for the colour-blind too.
Colour PlayerColour(int player);

// Half the side of a square around the origin that holds the arena, from -1 to 1, and `points`.
double ReachOf(absl::Span<const Vec2> points);

// Lengths are the world's, and y points up.
class Canvas {
 public:
  // Shows from -`reach` to `reach`, with `size` pixels along the longer side.
  Canvas(Vec2 reach, int size);
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas();

  void Disc(Vec2 centre, double radius, Colour colour, float opacity = 1);
  void Ring(Vec2 centre, double radius, Colour colour);
  void Line(Vec2 from, Vec2 to, Colour colour);
  // From -1 to 1, which shows how far the view has drawn back.
  void Arena();

  Picture picture() const;

 private:
  void Dip(Colour colour, float opacity = 1);

  plutovg_surface* surface_;
  plutovg_canvas* pen_;
};

}  // namespace troupe
