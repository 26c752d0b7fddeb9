#include "envs/canvas.h"

#include <plutovg/plutovg.h>

#include <algorithm>
#include <cmath>

namespace troupe {

Colour PlayerColour(int player) {
  // From the palette of Okabe and Ito, and a violet for the seventh player of Commons Harvest.
  static constexpr auto kColours = std::to_array<Colour>({{0, 114, 178},
                                                          {230, 159, 0},
                                                          {0, 158, 115},
                                                          {204, 121, 167},
                                                          {213, 94, 0},
                                                          {86, 180, 233},
                                                          {110, 60, 160}});
  return kColours.at(player % kColours.size());
}

double ReachOf(absl::Span<const Vec2> points) {
  constexpr double kMargin = 0.2;
  double reach = 1;
  for (const Vec2 point : points) reach = std::max({reach, std::abs(point.x), std::abs(point.y)});
  return reach + kMargin;
}

Canvas::Canvas(Vec2 reach, int size) {
  const double scale = size / (2 * std::max(reach.x, reach.y));
  const auto pixels = [&](double half) {
    return std::max(1, static_cast<int>(std::lround(2 * half * scale)));
  };
  surface_ = plutovg_surface_create(pixels(reach.x), pixels(reach.y));
  pen_ = plutovg_canvas_create(surface_);
  Dip({255, 255, 255});
  plutovg_canvas_paint(pen_);
  plutovg_canvas_scale(pen_, scale, -scale);
  plutovg_canvas_translate(pen_, reach.x, -reach.y);
  plutovg_canvas_set_line_width(pen_, std::max(1.0, size / 200.0) / scale);
  plutovg_canvas_set_line_cap(pen_, PLUTOVG_LINE_CAP_ROUND);
}

Canvas::~Canvas() {
  plutovg_canvas_destroy(pen_);
  plutovg_surface_destroy(surface_);
}

void Canvas::Disc(Vec2 centre, double radius, Colour colour, float opacity) {
  Dip(colour, opacity);
  plutovg_canvas_circle(pen_, centre.x, centre.y, radius);
  plutovg_canvas_fill(pen_);
}

void Canvas::Ring(Vec2 centre, double radius, Colour colour) {
  Dip(colour);
  plutovg_canvas_circle(pen_, centre.x, centre.y, radius);
  plutovg_canvas_stroke(pen_);
}

void Canvas::Line(Vec2 from, Vec2 to, Colour colour) {
  Dip(colour);
  plutovg_canvas_move_to(pen_, from.x, from.y);
  plutovg_canvas_line_to(pen_, to.x, to.y);
  plutovg_canvas_stroke(pen_);
}

void Canvas::Arena() {
  Dip(kFaint);
  plutovg_canvas_stroke_rect(pen_, -1, -1, 2, 2);
}

Picture Canvas::picture() const {
  Picture picture{plutovg_surface_get_width(surface_), plutovg_surface_get_height(surface_)};
  picture.pixels.resize(int64_t{picture.width} * picture.height);
  // Opaque ARGB, with no gap between rows.
  const auto* next = reinterpret_cast<const uint32_t*>(plutovg_surface_get_data(surface_));
  for (Colour& pixel : picture.pixels) {
    const uint32_t argb = *next++;
    pixel = {static_cast<uint8_t>(argb >> 16), static_cast<uint8_t>(argb >> 8),
             static_cast<uint8_t>(argb)};
  }
  return picture;
}

void Canvas::Dip(Colour colour, float opacity) {
  plutovg_canvas_set_rgba(pen_, colour[0] / 255.0F, colour[1] / 255.0F, colour[2] / 255.0F,
                          opacity);
}

}  // namespace troupe
