// A CSV file that grows by rows, written in the background.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "core/files.h"
#include "learner/growing_file.h"
#include "play/scores.h"

namespace troupe {

// Each cell, after its column's name. Neither may hold a comma, a quote or a line end.
using CsvRow = std::vector<std::pair<std::string, std::string>>;

class CsvLog : private GrowingFile {
 public:
  using GrowingFile::Flush;
  using GrowingFile::GrowingFile;

  // An empty file gets its header from the first row.
  void Append(const std::vector<CsvRow>& rows);
  // NaN is an empty cell.
  void AppendNumbers(const NamedValues& numbers);
};

// Drops a last line that was cut short, and the rows from the first whose first cell is above
// `last`.
absl::Status TrimCsv(const Path& path, int64_t last);

}  // namespace troupe
