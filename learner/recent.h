#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace troupe {

// The rates at which some amounts have grown over about the last ten seconds.
template <size_t kAmounts>
class Recent {
 public:
  void Add(double seconds, const std::array<double, kAmounts>& amounts) {
    const double kept = std::exp(-seconds / 10);
    seconds_ = kept * seconds_ + seconds;
    for (size_t i = 0; i < kAmounts; ++i) sums_[i] = kept * sums_[i] + amounts[i];
  }

  // Per second. Zeros at first.
  std::array<double, kAmounts> rates() const {
    std::array<double, kAmounts> rates = sums_;
    for (double& rate : rates) rate = seconds_ > 0 ? rate / seconds_ : 0;
    return rates;
  }

 private:
  double seconds_ = 0;
  std::array<double, kAmounts> sums_ = {};
};

}  // namespace troupe
