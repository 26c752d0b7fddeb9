// One column of a sheet, as numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "results/sheet.h"

namespace troupe {

struct Series {
  std::string column;
  std::vector<double> values;  // finite
  std::vector<int64_t> lines;  // of each value
  int64_t empty_cells = 0;     // that were passed over
};

// `column` is a name, or a number from 1. If it is empty, there must be only one column with
// numbers that does not count steps or time.
absl::StatusOr<Series> ReadSeries(const Sheet& sheet, std::string_view column);

// Whether it goes on in the same direction more often than independent values would, as a moving
// average does.
bool LooksSmoothed(absl::Span<const double> values);

}  // namespace troupe
