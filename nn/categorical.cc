#include "nn/categorical.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/categorical.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "hwy/contrib/math/math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace troupe::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void SampleRows(float* logits, int choices, int64_t rows, const float* uniforms, int32_t* actions,
                float* log_probs) {
  const hn::CappedTag<float, kCategoricalPadding> d;
  const hn::RebindToSigned<decltype(d)> integers;
  for (int64_t row = 0; row < rows; row += static_cast<int64_t>(hn::Lanes(d))) {
    float* column = logits + row;
    auto greatest = hn::LoadU(d, column);
    auto chosen = hn::Zero(d);
    for (int c = 1; c < choices; ++c) {
      const auto logit = hn::LoadU(d, column + c * rows);
      chosen = hn::IfThenElse(hn::Gt(logit, greatest), hn::Set(d, static_cast<float>(c)), chosen);
      greatest = hn::Max(greatest, logit);
    }
    auto total = hn::Zero(d);
    for (int c = 0; c < choices; ++c) {
      const auto weight = hn::Exp(d, hn::Sub(hn::LoadU(d, column + c * rows), greatest));
      hn::StoreU(weight, d, column + c * rows);
      total = hn::Add(total, weight);
    }
    auto chosen_weight = hn::Set(d, 1.0F);

    // The last possible choice whose share of the total starts at or below the draw.
    const auto draw = hn::Mul(hn::LoadU(d, uniforms + row), total);
    auto start = hn::Zero(d);
    for (int c = 0; c < choices; ++c) {
      const auto weight = hn::LoadU(d, column + c * rows);
      const auto reached = hn::And(hn::Le(start, draw), hn::Gt(weight, hn::Set(d, 1e-30F)));
      chosen = hn::IfThenElse(reached, hn::Set(d, static_cast<float>(c)), chosen);
      chosen_weight = hn::IfThenElse(reached, weight, chosen_weight);
      start = hn::Add(start, weight);
    }
    hn::StoreU(hn::ConvertTo(integers, chosen), integers, actions + row);
    hn::StoreU(hn::Log(d, hn::Div(chosen_weight, total)), d, log_probs + row);
  }
}

}  // namespace troupe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace troupe {

HWY_EXPORT(SampleRows);

void SampleCategorical(float* logits, int choices, int64_t rows, const float* uniforms,
                       int32_t* actions, float* log_probs) {
  HWY_DYNAMIC_DISPATCH(SampleRows)(logits, choices, rows, uniforms, actions, log_probs);
}

}  // namespace troupe
#endif
