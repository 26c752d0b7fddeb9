#include "nn/pointwise.h"

#include <cmath>

#include "nn/layers.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/pointwise.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "nn/vector-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace troupe::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector Sigmoid(Vector x) {
  const Vector half = hn::Set(Floats(), 0.5F);
  return hn::MulAdd(Tanh(hn::Mul(x, half)), half, half);
}

struct Gates {
  Vector reset;
  Vector update;
  Vector recalled;  // the state's candidate term, before the reset gate
  Vector candidate;
  Vector state;
};

HWY_INLINE Gates Open(const GruGates& gates, int64_t row, Strip strip) {
  const int64_t size = gates.size;
  const float* x = gates.from_input + row * 3 * size;
  const float* h = gates.from_state + row * 3 * size;
  const Vector reset = Sigmoid(hn::Add(strip.Load(x), strip.Load(h)));
  const Vector recalled = strip.Load(h + 2 * size);
  return {.reset = reset,
          .update = Sigmoid(hn::Add(strip.Load(x + size), strip.Load(h + size))),
          .recalled = recalled,
          .candidate = Tanh(hn::MulAdd(reset, recalled, strip.Load(x + 2 * size))),
          .state = strip.Load(gates.state + row * size)};
}

}  // namespace

// next = candidate + update (state - candidate)
void GruForwardRows(const GruGates& gates, float* next) {
  for (int64_t row = 0; row < gates.rows; ++row) {
    ForEachStrip(gates.size, [&](Strip strip) HWY_ATTR {
      const Gates g = Open(gates, row, strip);
      strip.Store(hn::MulAdd(g.update, hn::Sub(g.state, g.candidate), g.candidate),
                  next + row * gates.size);
    });
  }
}

// Opening the gates again costs less than keeping them.
void GruBackwardRows(const GruGates& gates, const float* of_next, float* of_input, float* of_terms,
                     float* of_state) {
  const int64_t size = gates.size;
  const Vector one = hn::Set(Floats(), 1.0F);
  for (int64_t row = 0; row < gates.rows; ++row) {
    float* x = of_input + row * 3 * size;
    float* h = of_terms + row * 3 * size;
    ForEachStrip(size, [&](Strip strip) HWY_ATTR {
      const Gates g = Open(gates, row, strip);
      const Vector given = strip.Load(of_next + row * size);
      const Vector replaced = hn::Mul(given, hn::Sub(one, g.update));
      const Vector candidate = hn::Mul(replaced, hn::NegMulAdd(g.candidate, g.candidate, one));
      const Vector update = hn::Mul(hn::Mul(replaced, g.update), hn::Sub(g.state, g.candidate));
      const Vector recalled = hn::Mul(candidate, g.reset);
      const Vector reset = hn::Mul(hn::Mul(recalled, g.recalled), hn::Sub(one, g.reset));
      strip.Store(reset, x);
      strip.Store(reset, h);
      strip.Store(update, x + size);
      strip.Store(update, h + size);
      strip.Store(candidate, x + 2 * size);
      strip.Store(recalled, h + 2 * size);
      strip.Store(hn::Mul(given, g.update), of_state + row * size);
    });
  }
}

void NormalizeOneRow(const float* input, int64_t width, const float* parameters, float* output) {
  const Floats d;
  const auto count = static_cast<float>(width);

  Vector sum = hn::Zero(d);
  ForEachStrip(width, [&](Strip strip) HWY_ATTR { sum = hn::Add(sum, strip.Load(input)); });
  const Vector mean = hn::Set(d, hn::ReduceSum(d, sum) / count);
  Vector squares = hn::Zero(d);
  ForEachStrip(width, [&](Strip strip) HWY_ATTR {
    const Vector away =
        hn::IfThenElseZero(hn::FirstN(d, strip.count), hn::Sub(strip.Load(input), mean));
    squares = hn::MulAdd(away, away, squares);
  });
  const Vector scale =
      hn::Set(d, 1 / std::sqrt(hn::ReduceSum(d, squares) / count + LayerNorm::kEpsilon));
  ForEachStrip(width, [&](Strip strip) HWY_ATTR {
    const Vector standard = hn::Mul(hn::Sub(strip.Load(input), mean), scale);
    strip.Store(hn::MulAdd(standard, strip.Load(parameters), strip.Load(parameters + width)),
                output);
  });
}

}  // namespace troupe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace troupe {

HWY_EXPORT(GruForwardRows);
HWY_EXPORT(GruBackwardRows);
HWY_EXPORT(NormalizeOneRow);

void GruForward(const GruGates& gates, float* next) {
  HWY_DYNAMIC_DISPATCH(GruForwardRows)(gates, next);
}

void GruBackward(const GruGates& gates, const float* of_next, float* of_input, float* of_terms,
                 float* of_state) {
  HWY_DYNAMIC_DISPATCH(GruBackwardRows)(gates, of_next, of_input, of_terms, of_state);
}

void NormalizeRow(const float* input, int64_t width, const float* parameters, float* output) {
  HWY_DYNAMIC_DISPATCH(NormalizeOneRow)(input, width, parameters, output);
}

}  // namespace troupe
#endif
