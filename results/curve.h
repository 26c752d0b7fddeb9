// One column of a run's log, over time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/files.h"

namespace troupe {

struct Curve {
  // One entry for each point, in order.
  std::vector<double> env_steps;
  std::vector<double> wall_seconds;
  std::vector<double> values;

  // What a curve can be drawn against.
  using Axis = std::vector<double> Curve::*;

  bool empty() const { return values.empty(); }
  // In a straight line between its points, and level beyond them. It must not be empty.
  double At(Axis axis, double place) const;
};

// From metrics.csv or evaluations.csv, thinned to about 2,000 points that end with the last. Empty
// cells are passed over, and so is a last line with no end if the file may be `growing`. Fails with
// kNotFound if there is no such file or column.
absl::StatusOr<Curve> ReadCurve(const Path& path, std::string_view column, bool growing);

}  // namespace troupe
