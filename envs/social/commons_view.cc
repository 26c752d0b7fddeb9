#include "envs/social/commons_view.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "envs/canvas.h"

namespace troupe::social {
namespace {

constexpr int kViewSide = kPlanesView.width;
constexpr int kSpriteSide = kRgbView.width / kViewSide;
constexpr int kFacingBits = 3 << Commons::kFacingShift;

// Calls see(row, column, place) for each cell of the view.
template <typename See>
void Look(const Commons::Player& viewer, See see) {
  const int ahead = Commons::Heading(viewer.facing);
  const int right = Commons::Heading(viewer.facing + 1);
  for (int row = 0; row < kViewSide; ++row) {
    const int first = viewer.place + (Commons::kSightAhead - row) * ahead - kViewSide / 2 * right;
    for (int column = 0; column < kViewSide; ++column) see(row, column, first + column * right);
  }
}

// At a point of a cell, from -1 to 1 across it and down it.
Colour ColourAt(int cell, double x, double y, Colour of_player) {
  constexpr Colour kGround = {244, 240, 228};
  if ((cell & Commons::kWall) != 0) return {120, 124, 132};
  const double square = x * x + y * y;
  if ((cell & Commons::kPlayer) != 0 && square < 0.9) {
    const double ahead = std::array{-y, x, y, -x}[(cell & kFacingBits) >> Commons::kFacingShift];
    return ahead > 0.5 ? kInk : of_player;
  }
  if ((cell & Commons::kApple) != 0 && square < 0.5) return {200, 30, 45};
  if ((cell & Commons::kBeam) != 0) return {250, 225, 70};
  return (cell & Commons::kSoil) != 0 ? Colour{170, 210, 150} : kGround;
}

double Across(double share) { return 2 * share - 1; }

using Sprite = std::array<std::array<Colour, kSpriteSide>, kSpriteSide>;

std::vector<Sprite> PaintSprites(Colour of_player) {
  std::vector<Sprite> sprites(4 << Commons::kFacingShift);
  for (int cell = 0; Sprite& sprite : sprites) {
    for (int y = 0; y < kSpriteSide; ++y) {
      for (int x = 0; x < kSpriteSide; ++x) {
        sprite[y][x] = ColourAt(cell, Across((x + 0.5) / kSpriteSide),
                                Across((y + 0.5) / kSpriteSide), of_player);
      }
    }
    ++cell;
  }
  return sprites;
}

}  // namespace

void ViewAsPlanes(const Commons& commons, const Commons::Player& viewer, uint8_t* seen) {
  if (!viewer.present()) {
    std::fill_n(seen, kPlanesView.size(), 0);
    return;
  }
  // The planes are a cell's four lowest bits.
  static constexpr auto kPlanes = [] {
    std::array<std::array<uint8_t, 4>, 16> planes{};
    for (int cell = 0; cell < 16; ++cell) {
      for (int plane = 0; plane < 4; ++plane) planes[cell][plane] = cell >> plane & 1;
    }
    return planes;
  }();
  Look(viewer, [&](int /*row*/, int /*column*/, int place) {
    std::memcpy(seen, &kPlanes[commons.cell(place) & 15], kPlanesView.channels);
    seen += kPlanesView.channels;
  });
}

void ViewAsRgb(const Commons& commons, const Commons::Player& viewer, uint8_t* seen) {
  if (!viewer.present()) {
    std::fill_n(seen, kRgbView.size(), 0);
    return;
  }
  static const std::vector<Sprite> with_self = PaintSprites(PlayerColour(0));
  static const std::vector<Sprite> with_others = PaintSprites(PlayerColour(1));
  Look(viewer, [&](int64_t row, int64_t column, int place) {
    // Others' facings turn with the view.
    const int cell = commons.cell(place);
    const int facing = (cell - (viewer.facing << Commons::kFacingShift)) & kFacingBits;
    const Sprite& sprite =
        (place == viewer.place ? with_self : with_others)[(cell & ~kFacingBits) | facing];
    for (int64_t y = row * kSpriteSide; const auto& line : sprite)
      std::memcpy(seen + (y++ * kRgbView.width + column * kSpriteSide) * 3, &line, sizeof(line));
  });
}

Picture DrawCommons(const Commons& commons, int size) {
  std::vector<Colour> colours(Commons::kPlaces);
  for (int number = 0; const Commons::Player& player : commons.players()) {
    if (player.present()) colours[player.place] = PlayerColour(number);
    ++number;
  }
  Picture picture = {size, std::max(1, size * Commons::kRows / Commons::kColumns)};
  picture.pixels.reserve(int64_t{picture.width} * picture.height);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const double down = (y + 0.5) * Commons::kRows / picture.height;
      const double across = (x + 0.5) * Commons::kColumns / picture.width;
      const auto row = static_cast<int>(down);
      const auto column = static_cast<int>(across);
      const int place = Commons::PlaceOf(row, column);
      picture.pixels.push_back(ColourAt(commons.cell(place), Across(across - column),
                                        Across(down - row), colours[place]));
    }
  }
  return picture;
}

}  // namespace troupe::social
