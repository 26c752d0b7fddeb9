// A CSV file that grows by rows, written in the background.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "core/files.h"
#include "learner/mailbox.h"

namespace troupe {

// Each cell, after its column's name. Neither may hold a comma, a quote or a line end.
using CsvRow = std::vector<std::pair<std::string, std::string>>;

// A row that cannot be written is lost, with a warning, and training goes on. Thread-safe.
class CsvLog {
 public:
  // Past `max_bytes`, the older half of the rows is dropped.
  explicit CsvLog(Path path, size_t max_bytes = SIZE_MAX);

  // An empty file gets its header from the first row.
  void Append(std::vector<CsvRow> rows);
  void Flush() { mailbox_.Drain(); }

 private:
  void Write(const std::vector<CsvRow>& rows);
  absl::Status DropOlderHalf() const;

  Path path_;
  size_t max_bytes_;
  bool failing_ = false;  // the mailbox's thread's own
  Mailbox<std::vector<CsvRow>> mailbox_;
};

// Drops a last line that was cut short, and the rows from the first whose first cell is above
// `last`.
absl::Status TrimCsv(const Path& path, int64_t last);

// Empty for NaN.
std::string CsvNumber(double value);

}  // namespace troupe
