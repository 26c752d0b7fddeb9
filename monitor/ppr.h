// Patterns of Past Rewards (Saberi Khomami and Vassileva): a change detector for episode returns.
//
//   return -> simple moving average -> exponential moving variance -> KSWIN -> alarm
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "absl/types/span.h"
#include "core/random.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// The greatest gap between the empirical distribution functions of two sorted samples.
double KolmogorovSmirnov(absl::Span<const double> a, absl::Span<const double> b);

// Tests a sliding window's newest values against as many drawn, without replacement, from the rest
// of it. An alarm empties the window.
class Kswin {
 public:
  // `window` must be at least twice `test_size`.
  Kswin(double alpha, int window, int test_size, uint64_t seed);

  // Whether this value raises an alarm.
  bool Observe(double value);

 private:
  double threshold_;
  int window_size_;
  int test_size_;
  RandomStream random_;
  std::deque<double> window_;
  std::vector<double> samples_;  // reused
};

class Ppr {
 public:
  explicit Ppr(const v1::PprConfig& config, uint64_t seed = 0);

  // Whether this episode's return raises an alarm.
  bool Observe(double episode_return);

  // The newest value that KSWIN was given.
  double variance() const { return variance_; }

 private:
  int smoothing_;
  double beta_;
  std::deque<double> recent_;
  double variance_ = 0;
  Kswin kswin_;
};

}  // namespace troupe
