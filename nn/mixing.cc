#include "nn/mixing.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/mixing.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "hwy/contrib/math/math-inl.h"
#include "nn/vector-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace troupe::HWY_NAMESPACE {
namespace {

struct Hidden {
  Vector value;
  Vector slope;
};

HWY_INLINE Hidden HiddenOf(const MixerRows& mixer, int64_t row, Strip strip) {
  const Floats d;
  const float* weights = mixer.weights + row * mixer.width();
  Vector sum = strip.Load(weights + mixer.agents * mixer.size);
  for (int64_t agent = 0; agent < mixer.agents; ++agent) {
    sum = hn::MulAdd(hn::Abs(strip.Load(weights + agent * mixer.size)),
                     hn::Set(d, mixer.values[row * mixer.agents + agent]), sum);
  }
  // Further down, the products that follow would be denormal, and slow.
  const Vector slope = hn::Exp(d, hn::Clamp(sum, hn::Set(d, -30.0F), hn::Zero(d)));
  return {hn::Add(hn::ZeroIfNegative(sum), hn::Sub(slope, hn::Set(d, 1.0F))), slope};
}

// The gradient of `weight`, from that of its absolute value.
HWY_INLINE Vector ThroughAbs(Vector gradient, Vector weight) {
  return hn::Xor(gradient, hn::And(weight, hn::SignBit(Floats())));
}

}  // namespace

void MixForwardRows(const MixerRows& mixer, float* mixed) {
  const Floats d;
  for (int64_t row = 0; row < mixer.rows; ++row) {
    const float* second = mixer.weights + row * mixer.width() + (mixer.agents + 1) * mixer.size;
    Vector sum = hn::Zero(d);
    ForEachStrip(mixer.size, [&](Strip strip) HWY_ATTR {
      sum = hn::MulAdd(hn::Abs(strip.Load(second)), HiddenOf(mixer, row, strip).value, sum);
    });
    mixed[row] = hn::ReduceSum(d, sum) + second[mixer.size];
  }
}

void MixBackwardRows(const MixerRows& mixer, const float* of_mixed, float* of_values,
                     float* of_weights) {
  const Floats d;
  const int64_t bias = mixer.agents * mixer.size;
  const int64_t second = bias + mixer.size;
  for (int64_t row = 0; row < mixer.rows; ++row) {
    const float* weights = mixer.weights + row * mixer.width();
    float* of = of_weights + row * mixer.width();
    const Vector given = hn::Set(d, of_mixed[row]);
    of[second + mixer.size] = of_mixed[row];
    ForEachStrip(mixer.size, [&](Strip strip) HWY_ATTR {
      const Hidden hidden = HiddenOf(mixer, row, strip);
      const Vector weight = strip.Load(weights + second);
      strip.Store(ThroughAbs(hn::Mul(given, hidden.value), weight), of + second);
      strip.Store(hn::Mul(hn::Mul(given, hn::Abs(weight)), hidden.slope), of + bias);
    });
    for (int64_t agent = 0, at = row * mixer.agents; agent < mixer.agents; ++agent, ++at) {
      Vector sum = hn::Zero(d);
      ForEachStrip(mixer.size, [&](Strip strip) HWY_ATTR {
        const Vector of_sum = strip.Load(of + bias);
        const Vector weight = strip.Load(weights + agent * mixer.size);
        strip.Store(ThroughAbs(hn::Mul(of_sum, hn::Set(d, mixer.values[at])), weight),
                    of + agent * mixer.size);
        sum = hn::MulAdd(of_sum, hn::Abs(weight), sum);
      });
      of_values[at] = hn::ReduceSum(d, sum);
    }
  }
}

}  // namespace troupe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace troupe {

HWY_EXPORT(MixForwardRows);
HWY_EXPORT(MixBackwardRows);

void MixForward(const MixerRows& mixer, float* mixed) {
  HWY_DYNAMIC_DISPATCH(MixForwardRows)(mixer, mixed);
}

void MixBackward(const MixerRows& mixer, const float* of_mixed, float* of_values,
                 float* of_weights) {
  HWY_DYNAMIC_DISPATCH(MixBackwardRows)(mixer, of_mixed, of_values, of_weights);
}

}  // namespace troupe
#endif
