#include "monitor/ppr.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace troupe {

double KolmogorovSmirnov(absl::Span<const double> a, absl::Span<const double> b) {
  double gap = 0;
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const double x = std::min(a[i], b[j]);
    while (i < a.size() && a[i] <= x) ++i;
    while (j < b.size() && b[j] <= x) ++j;
    gap = std::max(gap, std::abs(static_cast<double>(i) / static_cast<double>(a.size()) -
                                 static_cast<double>(j) / static_cast<double>(b.size())));
  }
  return gap;
}

Kswin::Kswin(double alpha, int window, int test_size, uint64_t seed)
    : threshold_(std::sqrt(-std::log(alpha) / test_size)),
      window_size_(window),
      test_size_(test_size),
      random_(seed) {}

bool Kswin::Observe(double value) {
  window_.push_back(value);
  if (std::ssize(window_) > window_size_) window_.pop_front();
  if (std::ssize(window_) < window_size_) return false;

  samples_.assign(window_.begin(), window_.end());
  const int older = window_size_ - test_size_;
  for (int i = 0; i < test_size_; ++i)
    std::swap(samples_[i], samples_[i + random_.Below(older - i)]);
  const absl::Span<double> reference = absl::MakeSpan(samples_).first(test_size_);
  const absl::Span<double> recent = absl::MakeSpan(samples_).last(test_size_);
  std::ranges::sort(reference);
  std::ranges::sort(recent);
  if (KolmogorovSmirnov(reference, recent) <= threshold_) return false;
  window_.clear();
  return true;
}

Ppr::Ppr(const v1::PprConfig& config, uint64_t seed)
    : smoothing_(config.smoothing()),
      beta_(config.beta()),
      kswin_(config.alpha(), config.window(), config.test_size(), seed) {}

bool Ppr::Observe(double episode_return) {
  recent_.push_back(episode_return);
  if (std::ssize(recent_) <= smoothing_) return false;
  // Two successive moving averages differ only in the return that came and the one that went.
  const double change = (episode_return - recent_.front()) / smoothing_;
  recent_.pop_front();
  variance_ = beta_ * change * change + (1 - beta_) * variance_;
  return kswin_.Observe(variance_);
}

}  // namespace troupe
