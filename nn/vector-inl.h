// The vector type that the kernels share, and its tanh.
// Highway compiles this file once for each SIMD target, so its guard toggles.
#if defined(TROUPE_NN_VECTOR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TROUPE_NN_VECTOR_INL_H_
#undef TROUPE_NN_VECTOR_INL_H_
#else
#define TROUPE_NN_VECTOR_INL_H_
#endif

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace troupe::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
inline constexpr int kLanes = hn::MaxLanes(Floats());

// Up to one vector's worth of a row.
struct Strip {
  int64_t column;
  size_t count;

  HWY_INLINE Vector Load(const float* row) const {
    return count == kLanes ? hn::LoadU(Floats(), row + column)
                           : hn::LoadN(Floats(), row + column, count);
  }
  HWY_INLINE void Store(Vector value, float* row) const {
    if (count == kLanes) {
      hn::StoreU(value, Floats(), row + column);
    } else {
      hn::StoreN(value, Floats(), row + column, count);
    }
  }
};

template <typename Visit>
HWY_INLINE void ForEachStrip(int64_t width, const Visit& visit) {
  int64_t column = 0;
  for (; column + kLanes <= width; column += kLanes) visit(Strip{column, kLanes});
  if (column < width) visit(Strip{column, static_cast<size_t>(width - column)});
}

// x P(x^2) / Q(x^2), a minimax fit on [0, 8] with a relative error of 1.5e-7 before rounding. The
// multiply-add units are the bottleneck, so Q is monic and the clamp compares bits as integers.
HWY_INLINE Vector Tanh(Vector value) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const hn::RebindToUnsigned<Floats> uints;
  const auto capped = hn::Min(hn::BitCast(ints, value), hn::BitCast(ints, hn::Set(d, 8.0F)));
  const Vector x =
      hn::BitCast(d, hn::Min(hn::BitCast(uints, capped), hn::BitCast(uints, hn::Set(d, -8.0F))));
  const Vector square = hn::Mul(x, x);
  Vector p = hn::MulAdd(square, hn::Set(d, 46.39704663F), hn::Set(d, 11951.08361F));
  Vector q =
      hn::MulAdd(square, hn::Add(square, hn::Set(d, 967.6132937F)), hn::Set(d, 96374.01694F));
  p = hn::MulAdd(square, p, hn::Set(d, 522806.0079F));
  q = hn::MulAdd(square, q, hn::Set(d, 1870550.544F));
  p = hn::MulAdd(square, p, hn::Set(d, 4043243.208F));
  q = hn::MulAdd(square, q, hn::Set(d, 4043243.208F));
  return hn::Div(hn::Mul(x, p), q);
}

}  // namespace troupe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
