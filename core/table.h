// Columns of fixed-width rows, each one contiguous, so that a column crosses the wire and becomes a
// tensor as it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "core/spaces.h"

namespace troupe {

struct ColumnSpec {
  std::string name;
  Dtype dtype = Dtype::kFloat32;
  int64_t width = 0;  // numbers in a row; 0 for a column that this environment lacks
  // The agents among whom a row is divided evenly. None for a column about the whole game.
  int first_agent = 0;
  int agents = 0;
};

class Column {
 public:
  Column(ColumnSpec spec, std::pmr::memory_resource* memory);

  const ColumnSpec& spec() const { return spec_; }
  int64_t row_bytes() const { return row_bytes_; }
  absl::Span<std::byte> bytes() { return absl::MakeSpan(bytes_); }
  absl::Span<const std::byte> bytes() const { return bytes_; }

  // T must match the column's dtype. The following rows come straight after.
  template <typename T>
  T* Row(int64_t row) {
    return reinterpret_cast<T*>(bytes_.data() + row * row_bytes_);
  }
  template <typename T>
  const T* Row(int64_t row) const {
    return reinterpret_cast<const T*>(bytes_.data() + row * row_bytes_);
  }

 private:
  friend class Table;

  ColumnSpec spec_;
  int64_t row_bytes_;
  std::pmr::vector<std::byte> bytes_;
};

// Columns with the same number of rows. Subclasses name the columns.
class Table {
 public:
  int64_t rows() const { return rows_; }
  int64_t row_bytes() const;
  absl::Span<Column> columns() { return absl::MakeSpan(columns_); }
  absl::Span<const Column> columns() const { return columns_; }

  // Keeps the rows that remain, and zeroes new ones. Shrinking frees nothing, so a table that is
  // used again stops allocating.
  void Resize(int64_t rows);
  // Moves every row back, to make room for `count` rows of zeros.
  void PrependRows(int64_t count);
  void ZeroRows(int64_t first, int64_t count);

  // `source` must have the same columns. It may be this table, if the rows move towards the front.
  void CopyRows(int64_t to, const Table& source, int64_t from, int64_t count = 1);
  void AppendRows(const Table& source, int64_t from, int64_t count = 1);

 protected:
  Table(const std::vector<ColumnSpec>& specs, std::pmr::memory_resource* memory);

  std::vector<Column> columns_;

 private:
  int64_t rows_ = 0;
};

}  // namespace troupe
