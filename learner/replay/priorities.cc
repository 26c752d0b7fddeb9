#include "learner/replay/priorities.h"

namespace troupe {

void Priorities::Set(int64_t row, double priority) {
  tree_[rows_ + row] = priority;
  for (int64_t node = (rows_ + row) / 2; node > 0; node /= 2)
    tree_[node] = tree_[2 * node] + tree_[2 * node + 1];
}

int64_t Priorities::Find(double uniform) const {
  double mass = uniform * total();
  int64_t node = 1;
  while (node < rows_) {
    node *= 2;
    // Rounding may leave more mass than the right has.
    if (mass >= tree_[node] && tree_[node + 1] > 0) mass -= tree_[node++];
  }
  return node - rows_;
}

void Priorities::Rebuild() {
  for (int64_t node = rows_ - 1; node > 0; --node)
    tree_[node] = tree_[2 * node] + tree_[2 * node + 1];
}

}  // namespace troupe
