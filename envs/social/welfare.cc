#include "envs/social/welfare.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace troupe::social {

void Welfare::AddStep(absl::Span<const float> rewards, Conduct conduct) {
  double gain = 0;
  for (size_t player = 0; player < rewards.size(); ++player) {
    returns_[player] += rewards[player];
    gain += std::max(0.0F, rewards[player] - nothing_);
  }
  gains_ += gain;
  timed_gains_ += gain * (steps_++ + 0.5);
  conduct_.choices += conduct.choices;
  conduct_.kind += conduct.kind;
}

void Welfare::Measure(absl::Span<float> metrics) const {
  // Gini's index. Dividing by the returns' sizes keeps it below 1 when some are negative.
  double gaps = 0;
  double sizes = 0;
  for (const double own : returns_) {
    sizes += std::abs(own - double{nothing_} * steps_);
    for (const double other : returns_) gaps += std::abs(own - other);
  }
  const double gini = gaps > 0 ? gaps / (2 * static_cast<double>(returns_.size()) * sizes) : 0;

  metrics[0] = static_cast<float>(std::accumulate(returns_.begin(), returns_.end(), 0.0));
  metrics[1] = static_cast<float>(1 - gini);
  metrics[2] = static_cast<float>(gains_ > 0 ? timed_gains_ / gains_ / steps_ : 0);
  metrics[3] = static_cast<float>(conduct_.choices > 0 ? conduct_.kind / conduct_.choices : 1);
}

}  // namespace troupe::social
