#include "monitor/ppr.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/monitor_settings.h"
#include "core/random.h"

namespace troupe {

double KolmogorovSmirnov(absl::Span<const double> a, absl::Span<const double> b) {
  int64_t gap = 0;
  for (int64_t i = 0, j = 0; i < std::ssize(a) && j < std::ssize(b);) {
    const double x = std::min(a[i], b[j]);
    // Not `<=`, so that it ends even on a damaged state's NaN.
    while (i < std::ssize(a) && !(a[i] > x)) ++i;
    while (j < std::ssize(b) && !(b[j] > x)) ++j;
    gap = std::max(gap, std::abs(i - j));
  }
  return static_cast<double>(gap) / static_cast<double>(a.size());
}

Ppr::Ppr(const v1::PprConfig& config, Tested tested, v1::PprState& state)
    : tested_(tested),
      beta_(config.beta()),
      test_size_(config.test_size()),
      threshold_(KswinThreshold(config)),
      state_(state),
      samples_(config.window()) {
  state.mutable_returns()->resize(config.smoothing(), 0);
  state.mutable_window()->resize(config.window(), 0);
}

bool Ppr::Observe(const Sample& sample) {
  statistic_ = NAN;
  const std::optional<double> value = Transform(sample.value);
  return value && Kswin(*value);
}

void Ppr::Restart() {
  state_.clear_return_count();
  state_.clear_window_count();
  state_.clear_variance();
}

std::optional<double> Ppr::Transform(double episode_return) {
  if (tested_ == Tested::kReturn) return episode_return;
  auto& returns = *state_.mutable_returns();
  const uint64_t earlier = state_.return_count();
  const uint64_t span = returns.size();
  state_.set_return_count(earlier + 1);
  const double oldest = std::exchange(returns[static_cast<int>(earlier % span)], episode_return);
  if (tested_ == Tested::kAverage) {
    if (earlier + 1 < span) return std::nullopt;
    return std::accumulate(returns.begin(), returns.end(), 0.0) / static_cast<double>(span);
  }
  if (earlier < span) return std::nullopt;
  // Two successive moving averages differ only in the return that came and the one that went.
  const double change = (episode_return - oldest) / static_cast<double>(span);
  state_.set_variance(beta_ * change * change + (1 - beta_) * state_.variance());
  return state_.variance();
}

bool Ppr::Kswin(double value) {
  auto& window = *state_.mutable_window();
  const uint64_t size = samples_.size();
  const auto place = static_cast<int>(state_.window_count() % size);
  window[place] = value;
  state_.set_window_count(state_.window_count() + 1);
  if (state_.window_count() < size) return false;

  std::ranges::rotate_copy(window, window.begin() + place + 1, samples_.begin());
  RandomStream random(state_.tests());
  state_.set_tests(state_.tests() + 1);
  const int older = window.size() - test_size_;
  for (int i = 0; i < test_size_; ++i)
    std::swap(samples_[i], samples_[i + random.Below(older - i)]);
  const absl::Span<double> reference = absl::MakeSpan(samples_).first(test_size_);
  const absl::Span<double> recent = absl::MakeSpan(samples_).last(test_size_);
  std::ranges::sort(reference);
  std::ranges::sort(recent);
  statistic_ = KolmogorovSmirnov(reference, recent);
  if (statistic_ <= threshold_) return false;
  state_.clear_window_count();
  return true;
}

}  // namespace troupe
