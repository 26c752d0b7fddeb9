// Draws rows in proportion to their priorities, in logarithmic time.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace troupe {

class Priorities {
 public:
  // All start at 0.
  explicit Priorities(int64_t rows) : rows_(rows), tree_(2 * rows) {}

  double of(int64_t row) const { return tree_[rows_ + row]; }
  double total() const { return tree_[1]; }
  void Set(int64_t row, double priority);

  // `uniform` is in [0, 1). Some priority must be above 0, and the row's is.
  int64_t Find(double uniform) const;

  // To save, or to load and then Rebuild.
  absl::Span<double> leaves() { return absl::MakeSpan(tree_).last(rows_); }
  void Rebuild();

 private:
  int64_t rows_;
  // Node i is the sum of nodes 2i and 2i + 1. It is always summed afresh, so no error builds up.
  std::vector<double> tree_;
};

}  // namespace troupe
