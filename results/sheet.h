// A table from any trainer or spreadsheet: CSV, TSV, columns between spaces, or JSON Lines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace troupe {

// NA, null and the like.
bool MeansMissing(std::string_view cell);
bool MeansNan(std::string_view cell);

// Passes over empty rows, lines that start with #, and titles above the header.
class Sheet {
 public:
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  // `name` stands for the file in messages.
  static absl::StatusOr<Sheet> Parse(std::string text, std::string name);

  const std::string& name() const { return name_; }
  // From the header, or else "1", "2" and so on. Nested keys are joined by "/".
  const std::vector<std::string>& columns() const { return columns_; }

  // Gives `take` each row's line and cells, one for each column, until it fails. Errors gain the
  // file and the line.
  using Take = absl::FunctionRef<absl::Status(int64_t line, absl::Span<const std::string> cells)>;
  absl::Status ForEachRow(Take take) const;

 private:
  using Cells = std::vector<std::pair<std::string, std::string>>;

  Sheet(std::string text, std::string name) : text_(std::move(text)), name_(std::move(name)) {}

  absl::Status FindHeader();
  absl::Status FindKeys();
  // Of the first `most` that are not empty.
  absl::Status ForEachRecord(
      int64_t most, absl::FunctionRef<absl::Status(int64_t, std::vector<std::string>&)> take) const;
  absl::Status ForEachObject(absl::FunctionRef<absl::Status(int64_t, const Cells&)> take) const;
  absl::Status AtLine(int64_t line, const absl::Status& status) const;

  std::string text_;
  std::string name_;
  bool json_ = false;
  char separator_ = ',';
  int64_t header_line_ = 0;  // 0 if there is none
  int64_t first_line_ = 0;   // of the rows
  std::vector<std::string> columns_;
};

}  // namespace troupe
