// What the commons looks like, to a player and from above.
#pragma once

#include <cstdint>

#include "core/spaces.h"
#include "envs/picture.h"
#include "envs/social/commons.h"

namespace troupe::social {

// A player sees 11x11 cells, with the way that it faces at the top: 9 rows ahead, 1 behind, and 5
// columns to each side. One that is off the map sees zeros.
inline constexpr Grid kPlanesView = {11, 11, 4};  // 1 for a wall, an apple, a player and a beam
inline constexpr Grid kRgbView = {88, 88, 3, /*pixels=*/true};

void ViewAsPlanes(const Commons& commons, const Commons::Player& viewer, uint8_t* seen);
void ViewAsRgb(const Commons& commons, const Commons::Player& viewer, uint8_t* seen);

// The whole map, `size` pixels wide, with a colour for each player.
Picture DrawCommons(const Commons& commons, int size);

}  // namespace troupe::social
