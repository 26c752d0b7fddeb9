#include "core/table.h"

#include <algorithm>
#include <utility>

namespace troupe {

Column::Column(ColumnSpec spec, std::pmr::memory_resource* memory)
    : spec_(std::move(spec)),
      row_bytes_(spec_.width * (spec_.dtype == Dtype::kUint8 ? 1 : 4)),
      bytes_(memory) {}

Table::Table(const std::vector<ColumnSpec>& specs, std::pmr::memory_resource* memory) {
  columns_.reserve(specs.size());
  for (const ColumnSpec& spec : specs) columns_.emplace_back(spec, memory);
}

int64_t Table::row_bytes() const {
  int64_t bytes = 0;
  for (const Column& column : columns_) bytes += column.row_bytes();
  return bytes;
}

void Table::Resize(int64_t rows) {
  rows_ = rows;
  for (Column& column : columns_) {
    // A round grows by a little once it is whole, and should then neither move nor double.
    const size_t size = rows * column.row_bytes();
    if (size > column.bytes_.capacity()) column.bytes_.reserve(size + size / 4);
    column.bytes_.resize(size);
  }
}

void Table::PrependRows(int64_t count) {
  Resize(rows_ + count);
  for (Column& column : columns_)
    std::shift_right(column.bytes_.begin(), column.bytes_.end(), count * column.row_bytes());
  ZeroRows(0, count);
}

void Table::ZeroRows(int64_t first, int64_t count) {
  for (Column& column : columns_) {
    std::fill_n(column.Row<std::byte>(first), count * column.row_bytes(), std::byte{0});
  }
}

void Table::CopyRows(int64_t to, const Table& source, int64_t from, int64_t count) {
  for (size_t c = 0; c < columns_.size(); ++c) {
    std::copy_n(source.columns_[c].Row<std::byte>(from), count * columns_[c].row_bytes(),
                columns_[c].Row<std::byte>(to));
  }
}

void Table::AppendRows(const Table& source, int64_t from, int64_t count) {
  Resize(rows_ + count);
  CopyRows(rows_ - count, source, from, count);
}

}  // namespace troupe
