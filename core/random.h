// Counter-based random streams: a value depends only on the stream's key and its position, so
// nothing depends on which process, batch or thread asks.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace troupe {

// The first fork of a run's seed, so that no two uses share numbers.
enum class RandomUse : uint8_t {
  kResets,
  kActions,
  kWeights,
  kMinibatches,
  kEvaluation,
  kProbes,
  kMatches
};

// The SplitMix64 generator of Steele, Lea and Flood (2014).
class RandomStream {
 public:
  explicit RandomStream(uint64_t seed) : counter_(Mix(seed + kIncrement)) {}
  RandomStream(uint64_t seed, RandomUse use)
      : RandomStream(RandomStream(seed).Fork(static_cast<uint64_t>(use))) {}

  // An independent stream for each index. Does not advance this one.
  RandomStream Fork(uint64_t index) const { return RandomStream(counter_ ^ (index * kForkStride)); }

  uint64_t Bits() { return Mix(counter_ += kIncrement); }

  // In [0, 1).
  double Uniform() { return static_cast<double>(static_cast<int64_t>(Bits() >> 11)) * 0x1p-53; }
  float UniformFloat() { return static_cast<float>(static_cast<int32_t>(Bits() >> 40)) * 0x1p-24F; }

  double Uniform(double low, double high) { return low + (high - low) * Uniform(); }

  // In [0, count).
  uint32_t Below(uint32_t count) {
    return static_cast<uint32_t>((static_cast<__uint128_t>(Bits()) * count) >> 64);
  }

  // Standard normal, by the Box-Muller transform.
  float Normal() {
    const float radius = std::sqrt(-2 * std::log(1 - UniformFloat()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * UniformFloat());
  }

 private:
  static constexpr uint64_t kIncrement = 0x9e3779b97f4a7c15;
  static constexpr uint64_t kForkStride = 0xd1342543de82ef95;

  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t counter_;
};

}  // namespace troupe
