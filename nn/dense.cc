#include "nn/dense.h"

#include <algorithm>
#include <utility>

#include "absl/types/span.h"
#include "hwy/aligned_allocator.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/dense.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "nn/product-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace troupe::HWY_NAMESPACE {
namespace {

using Layer = DenseStack::Layer;
using Layers = absl::Span<const Layer>;

// A multiple of every block's height.
constexpr int kTileRows = 48;

// x P(x^2) / Q(x^2), a minimax fit on [0, 8.6] with a relative error of 1.4e-8 before rounding.
HWY_INLINE Vector Tanh(Vector value) {
  const Floats d;
  const Vector x = hn::Min(hn::Set(d, 8.6F), hn::Max(hn::Set(d, -8.6F), value));
  const Vector square = hn::Mul(x, x);
  Vector p = hn::MulAdd(square, hn::Set(d, 1.414667804e-08F), hn::Set(d, 2.117156857e-05F));
  Vector q = hn::MulAdd(square, hn::Set(d, 8.097735191e-07F), hn::Set(d, 3.341283285e-04F));
  p = hn::MulAdd(square, p, hn::Set(d, 3.529527433e-03F));
  q = hn::MulAdd(square, q, hn::Set(d, 2.600594501e-02F));
  p = hn::MulAdd(square, p, hn::Set(d, 1.340955781e-01F));
  q = hn::MulAdd(square, q, hn::Set(d, 4.674288326e-01F));
  p = hn::MulAdd(square, p, hn::Set(d, 1.0F));
  q = hn::MulAdd(square, q, hn::Set(d, 1.0F));
  return hn::Div(hn::Mul(x, p), q);
}

// Replaces each vector of a tile with function(vector, its offset).
template <typename Function>
HWY_INLINE void Transform(const Layer& layer, int rows, float* tile, const Function& function) {
  const Floats d;
  const int stride = layer.output_stride;
  const int width = layer.outputs;
  for (int64_t row = 0; row < int64_t{rows} * stride; row += stride) {
    for (int64_t at = row; at < row + width; at += kLanes) {
      hn::StoreU(function(hn::LoadU(d, tile + at), at), d, tile + at);
    }
  }
}

void Activate(const Layer& layer, int rows, float* tile) {
  if (layer.activation == Activation::kTanh) {
    Transform(layer, rows, tile, [](Vector sum, int64_t) HWY_ATTR { return Tanh(sum); });
  } else if (layer.activation == Activation::kRelu) {
    Transform(layer, rows, tile,
              [](Vector sum, int64_t) HWY_ATTR { return hn::ZeroIfNegative(sum); });
  }
}

// Carries `gradient` back through the activation whose results were `outputs`.
void Deactivate(const Layer& layer, int rows, const float* outputs, float* gradient) {
  const Floats d;
  if (layer.activation == Activation::kTanh) {
    Transform(layer, rows, gradient, [=](Vector g, int64_t at) HWY_ATTR {
      const Vector y = hn::LoadU(d, outputs + at);
      return hn::Mul(g, hn::NegMulAdd(y, y, hn::Set(d, 1.0F)));
    });
  } else if (layer.activation == Activation::kRelu) {
    Transform(layer, rows, gradient, [=](Vector g, int64_t at) HWY_ATTR {
      return hn::IfThenElseZero(hn::Gt(hn::LoadU(d, outputs + at), hn::Zero(d)), g);
    });
  }
}

void AddColumnSums(const Layer& layer, int rows, const float* tile, float* sums) {
  const Floats d;
  const int64_t stride = layer.output_stride;
  for (int column = 0; column < layer.outputs; column += kLanes) {
    Vector sum = hn::Zero(d);
    for (int row = 0; row < rows; ++row)
      sum = hn::Add(sum, hn::LoadU(d, tile + row * stride + column));
    hn::StoreU(hn::Add(sum, hn::LoadU(d, sums + column)), d, sums + column);
  }
}

// Two tiles of any layer's inputs or outputs, for one to be computed from the other.
std::pair<float*, float*> ScratchTiles(Layers layers) {
  int64_t widest = 0;
  for (const Layer& layer : layers) {
    widest = std::max<int64_t>({widest, layer.input_stride, layer.output_stride});
  }
  thread_local hwy::AlignedVector<float> scratch;
  scratch.resize(std::max<size_t>(scratch.size(), 2 * widest * kTileRows));
  return {scratch.data(), scratch.data() + widest * kTileRows};
}

}  // namespace

// The tape holds tile after tile, and within a tile layer after layer.
void ForwardTiles(Layers layers, const float* packed, const float* input, int64_t row_count,
                  float* output, int64_t output_stride, float* tape) {
  auto [scratch, spare] = ScratchTiles(layers);
  const Layer& head = layers.back();
  for (int64_t first = 0; first < row_count; first += kTileRows) {
    const int rows = static_cast<int>(std::min<int64_t>(kTileRows, row_count - first));
    const float* x = input + first * layers.front().inputs;
    int64_t x_stride = layers.front().inputs;
    for (const Layer& layer : layers) {
      const bool recorded = tape != nullptr && &layer != &head;
      float* y = recorded ? tape + first * head.tape + rows * layer.tape : scratch;
      Multiply({.m = rows,
                .n = layer.outputs,
                .k = layer.inputs,
                .a = x,
                .a_row_stride = x_stride,
                .a_k_stride = 1,
                .b = packed + layer.by_input,
                .b_stride = layer.output_stride,
                .start = packed + layer.bias,
                .start_stride = 0,
                .c = y,
                .c_stride = layer.output_stride});
      Activate(layer, rows, y);
      x = y;
      x_stride = layer.output_stride;
      std::swap(scratch, spare);
    }
    for (int o = 0; o < head.outputs; ++o) {
      float* out = output + o * output_stride + first;
      for (int row = 0; row < rows; ++row) out[row] = x[row * x_stride + o];
    }
  }
}

// Adds to `sums`, which is laid out like `packed`. The first layer's weight gradient goes to
// by_input, because the caller's input is not padded, and the others' to by_output, which wastes no
// lanes on a narrow head.
void BackwardTiles(Layers layers, const float* packed, const float* input, int64_t row_count,
                   const float* tape, const float* output_gradient, float* sums,
                   float* input_gradient) {
  auto [dy, dx] = ScratchTiles(layers);
  const Layer& head = layers.back();
  const int inputs = layers.front().inputs;
  for (int64_t first = 0; first < row_count; first += kTileRows) {
    const int rows = static_cast<int>(std::min<int64_t>(kTileRows, row_count - first));
    for (int o = 0; o < head.outputs; ++o) {
      const float* given = output_gradient + o * row_count + first;
      for (int row = 0; row < rows; ++row) dy[row * head.output_stride + o] = given[row];
    }
    for (int l = static_cast<int>(layers.size()) - 1; l >= 0; --l) {
      const Layer& layer = layers[l];
      AddColumnSums(layer, rows, dy, sums + layer.bias);
      if (l > 0 || input_gradient != nullptr) {
        Multiply({.m = rows,
                  .n = layer.inputs,
                  .k = layer.outputs,
                  .a = dy,
                  .a_row_stride = layer.output_stride,
                  .a_k_stride = 1,
                  .b = packed + layer.by_output,
                  .b_stride = layer.input_stride,
                  .start = nullptr,
                  .start_stride = 0,
                  .c = dx,
                  .c_stride = layer.input_stride});
      }
      if (l == 0) {
        Multiply({.m = inputs,
                  .n = layer.outputs,
                  .k = rows,
                  .a = input + first * inputs,
                  .a_row_stride = 1,
                  .a_k_stride = inputs,
                  .b = dy,
                  .b_stride = layer.output_stride,
                  .start = sums + layer.by_input,
                  .start_stride = layer.output_stride,
                  .c = sums + layer.by_input,
                  .c_stride = layer.output_stride});
        break;
      }
      const float* x = tape + first * head.tape + rows * layers[l - 1].tape;
      Multiply({.m = layer.outputs,
                .n = layer.inputs,
                .k = rows,
                .a = dy,
                .a_row_stride = 1,
                .a_k_stride = layer.output_stride,
                .b = x,
                .b_stride = layer.input_stride,
                .start = sums + layer.by_output,
                .start_stride = layer.input_stride,
                .c = sums + layer.by_output,
                .c_stride = layer.input_stride});
      Deactivate(layers[l - 1], rows, x, dx);
      std::swap(dy, dx);
    }
    for (int row = 0; input_gradient != nullptr && row < rows; ++row) {
      std::copy_n(dx + int64_t{row} * layers.front().input_stride, inputs,
                  input_gradient + (first + row) * inputs);
    }
  }
}

}  // namespace troupe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace troupe {
namespace {

HWY_EXPORT(ForwardTiles);
HWY_EXPORT(BackwardTiles);

// Whole cache lines, which are whole vectors on every target. An odd number of them, once rows are
// long, keeps a column from falling into a few cache sets.
int PaddedStride(int width) {
  constexpr int kLine = 16;
  const int lines = (width + kLine - 1) / kLine;
  return kLine * (lines > 4 ? lines | 1 : lines);
}

}  // namespace

DenseStack::DenseStack(const NetworkShape& shape) {
  const std::vector<ParameterSlice> slices = shape.Parameters();
  const auto reserve = [this](int64_t size) {
    return std::exchange(packed_size_, packed_size_ + size);
  };
  int inputs = shape.inputs;
  for (const DenseLayer& dense : shape.layers) {
    if (!layers_.empty()) tape_width_ += layers_.back().output_stride;
    const int input_stride = PaddedStride(inputs);
    const int output_stride = PaddedStride(dense.outputs);
    layers_.push_back({.inputs = inputs,
                       .outputs = dense.outputs,
                       .activation = dense.activation,
                       .input_stride = input_stride,
                       .output_stride = output_stride,
                       .parameters = slices[2 * layers_.size()].offset,
                       .by_input = reserve(int64_t{inputs} * output_stride),
                       .by_output = reserve(int64_t{dense.outputs} * input_stride),
                       .bias = reserve(output_stride),
                       .tape = tape_width_});
    inputs = dense.outputs;
  }
}

void DenseStack::Pack(const float* parameters, float* packed) const {
  std::fill_n(packed, packed_size_, 0.0F);
  for (const Layer& layer : layers_) {
    const float* weight = parameters + layer.parameters;
    for (int64_t o = 0; o < layer.outputs; ++o, weight += layer.inputs) {
      std::copy_n(weight, layer.inputs, packed + layer.by_output + o * layer.input_stride);
      for (int64_t i = 0; i < layer.inputs; ++i) {
        packed[layer.by_input + i * layer.output_stride + o] = weight[i];
      }
    }
    std::copy_n(weight, layer.outputs, packed + layer.bias);
  }
}

void DenseStack::Forward(const float* packed, const float* input, int64_t rows, float* output,
                         int64_t output_stride, float* tape) const {
  HWY_DYNAMIC_DISPATCH(ForwardTiles)(layers_, packed, input, rows, output, output_stride, tape);
}

void DenseStack::Backward(const float* packed, const float* input, int64_t rows, const float* tape,
                          const float* output_gradient, float* parameter_gradient,
                          float* input_gradient) const {
  thread_local hwy::AlignedVector<float> sums;
  sums.assign(packed_size_, 0.0F);
  HWY_DYNAMIC_DISPATCH(BackwardTiles)
  (layers_, packed, input, rows, tape, output_gradient, sums.data(), input_gradient);

  for (const Layer& layer : layers_) {
    float* weight = parameter_gradient + layer.parameters;
    for (int64_t o = 0; o < layer.outputs; ++o, weight += layer.inputs) {
      if (&layer != &layers_.front()) {
        std::copy_n(&sums[layer.by_output + o * layer.input_stride], layer.inputs, weight);
        continue;
      }
      for (int64_t i = 0; i < layer.inputs; ++i) {
        weight[i] = sums[layer.by_input + i * layer.output_stride + o];
      }
    }
    std::copy_n(&sums[layer.bias], layer.outputs, weight);
  }
}

}  // namespace troupe
#endif
