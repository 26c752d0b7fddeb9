// What an environment looks like.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace troupe {

using Colour = std::array<uint8_t, 3>;  // red, green and blue

struct Picture {
  int width = 0;
  int height = 0;
  std::vector<Colour> pixels;  // row by row, from the top
};

}  // namespace troupe
