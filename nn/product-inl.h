// The matrix product that all three of a dense layer's passes reduce to.
// Highway compiles this file once for each SIMD target, so its guard toggles.
#if defined(TROUPE_NN_PRODUCT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TROUPE_NN_PRODUCT_INL_H_
#undef TROUPE_NN_PRODUCT_INL_H_
#else
#define TROUPE_NN_PRODUCT_INL_H_
#endif

#include <cstdint>

#include "hwy/highway.h"
#include "nn/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace troupe::HWY_NAMESPACE {

// C = start + A B, where C is m x n and the sum runs over k.
//
// A is read one number at a time, so it may have any strides and needs no padding or transposing.
// The rows of B, C and `start` are read as vectors, and must be padded to whole ones.
struct Product {
  int m;
  int n;
  int k;
  const float* a;
  int64_t a_row_stride;
  int64_t a_k_stride;
  const float* b;
  int64_t b_stride;
  // A bias has stride 0, a running sum is C itself, and null is zero.
  const float* start;
  int64_t start_stride;
  float* c;
  int64_t c_stride;
};

// One block of C, summed in registers.
template <int kRows, int kVectors>
HWY_INLINE void MultiplyBlock(const Product& p, int row, int column) {
  const Floats d;
  Vector sums[kRows][kVectors];
  HWY_UNROLL(16)
  for (int r = 0; r < kRows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] = p.start == nullptr
                       ? hn::Zero(d)
                       : hn::LoadU(d, p.start + (row + r) * p.start_stride + column + v * kLanes);
    }
  }
  const float* a = p.a + row * p.a_row_stride;
  const float* b = p.b + column;
  const int64_t a_row_stride = p.a_row_stride;
  const int64_t a_k_stride = p.a_k_stride;
  const int64_t b_stride = p.b_stride;
  HWY_UNROLL(4)
  for (int left = p.k; left > 0; --left, a += a_k_stride, b += b_stride) {
    Vector from_b[kVectors];
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) from_b[v] = hn::LoadU(d, b + v * kLanes);
    HWY_UNROLL(16)
    for (int r = 0; r < kRows; ++r) {
      const Vector from_a = hn::Set(d, a[r * a_row_stride]);
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(from_a, from_b[v], sums[r][v]);
    }
  }
  float* c = p.c + row * p.c_stride + column;
  const int64_t c_stride = p.c_stride;
  HWY_UNROLL(16)
  for (int r = 0; r < kRows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[r][v], d, c + r * c_stride + v * kLanes);
  }
}

// A strip of C's columns, from `row` down: in blocks of kRows, and the rest in one smaller block.
template <int kRows, int kVectors>
HWY_NOINLINE void MultiplyStrip(const Product& shared, int row, int column) {
  const Product p = shared;  // a copy cannot alias C, so it stays in registers
  for (; row + kRows <= p.m; row += kRows) MultiplyBlock<kRows, kVectors>(p, row, column);
  if constexpr (kRows > 1) {
    if (row < p.m) MultiplyStrip<kRows - 1, kVectors>(p, row, column);
  }
}

// Six rows of sums, the vectors of B and one broadcast fill the register file: 6 x 2 + 3 of AVX2's
// 16, and 6 x 4 + 5 of the 32 that AVX-512 and NEON have.
inline constexpr int kWidestStrip = HWY_REGISTERS >= 32 ? 4 : 2;

template <int kVectors = kWidestStrip>
HWY_INLINE void Multiply(const Product& p, int column = 0) {
  // Two multiply-add units with a latency of four need eight independent sums.
  constexpr int kRows = kVectors == 1 ? 8 : 6;
  for (; column + (kVectors - 1) * kLanes < p.n; column += kVectors * kLanes) {
    MultiplyStrip<kRows, kVectors>(p, 0, column);
  }
  if constexpr (kVectors > 1) Multiply<kVectors - 1>(p, column);
}

}  // namespace troupe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
