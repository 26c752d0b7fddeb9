#pragma once

#include <cmath>
#include <numbers>

#include "troupe/v1/config.pb.h"

namespace troupe {

// The share of a quantity that is left once `progress`, from 0 to 1, of the run is done.
inline double Remaining(v1::Schedule schedule, double progress) {
  switch (schedule) {
    case v1::SCHEDULE_LINEAR:
      return 1 - progress;
    case v1::SCHEDULE_COSINE:
      return (1 + std::cos(std::numbers::pi * progress)) / 2;
    default:
      return 1;
  }
}

}  // namespace troupe
