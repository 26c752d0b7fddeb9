// Patterns of Past Rewards (Saberi Khomami and Vassileva): a change detector for episode returns.
//
//   return -> simple moving average -> exponential moving variance -> KSWIN -> alarm
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "monitor/detector.h"

namespace troupe {

// The greatest gap between the empirical distribution functions of two sorted samples of one size.
double KolmogorovSmirnov(absl::Span<const double> a, absl::Span<const double> b);

class Ppr : public Detector {
 public:
  // What KSWIN is given. The first two are the paper's ablations.
  enum class Tested : uint8_t { kReturn, kAverage, kVariance };

  Ppr(const v1::PprConfig& config, Tested tested, v1::PprState& state);

  bool Observe(const Sample& sample) override;
  void Restart() override;
  double threshold() const override { return threshold_; }

 private:
  // Nothing while the moving average fills.
  std::optional<double> Transform(double episode_return);
  // Tests a sliding window's newest values against as many drawn, without replacement, from the
  // rest of it. An alarm empties the window.
  bool Kswin(double value);

  Tested tested_;
  double beta_;
  int test_size_;
  double threshold_;
  v1::PprState& state_;
  std::vector<double> samples_;  // reused
};

}  // namespace troupe
