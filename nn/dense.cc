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
constexpr int kTileRows = 96;

// Calls visit(offset) for each vector of a tile. Padding is included, which makes it one long loop.
template <typename Visit>
HWY_INLINE void ForEachVector(const Layer& layer, int rows, const Visit& visit) {
  const int64_t size = int64_t{rows} * layer.output_stride;
  HWY_UNROLL(4)
  for (int64_t at = 0; at < size; at += kLanes) visit(at);
}

void Activate(const Layer& layer, int rows, float* tile) {
  const Floats d;
  if (layer.activation == Activation::kTanh) {
    ForEachVector(layer, rows, [=](int64_t at) HWY_ATTR {
      hn::StoreU(Tanh(hn::LoadU(d, tile + at)), d, tile + at);
    });
  } else if (layer.activation == Activation::kRelu) {
    ForEachVector(layer, rows, [=](int64_t at) HWY_ATTR {
      hn::StoreU(hn::ZeroIfNegative(hn::LoadU(d, tile + at)), d, tile + at);
    });
  }
}

// Replaces each vector of `gradient` with chain(vector, its offset), and adds up the rows in
// `bias`.
template <typename Chain>
HWY_INLINE void ChainAndSum(const Layer& layer, int rows, float* gradient, float* bias,
                            const Chain& chain) {
  const Floats d;
  const int64_t stride = layer.output_stride;
  const auto add = [&](Vector& sum, int64_t at) HWY_ATTR {
    const Vector chained = chain(hn::LoadU(d, gradient + at), at);
    hn::StoreU(chained, d, gradient + at);
    sum = hn::Add(sum, chained);
  };
  for (int64_t column = 0, width = layer.outputs; column < width; column += kLanes) {
    // Two sums, so that neither waits for its own last addition.
    Vector even = hn::LoadU(d, bias + column);
    Vector odd = hn::Zero(d);
    int row = 0;
    for (; row + 2 <= rows; row += 2) {
      add(even, row * stride + column);
      add(odd, (row + 1) * stride + column);
    }
    if (row < rows) add(even, row * stride + column);
    hn::StoreU(hn::Add(even, odd), d, bias + column);
  }
}

// Carries `gradient` back through the activation whose results were `outputs`, and adds it to the
// bias's.
void Deactivate(const Layer& layer, int rows, const float* outputs, float* gradient, float* bias) {
  const Floats d;
  if (layer.activation == Activation::kTanh) {
    ChainAndSum(layer, rows, gradient, bias, [=](Vector g, int64_t at) HWY_ATTR {
      const Vector y = hn::LoadU(d, outputs + at);
      return hn::Mul(g, hn::NegMulAdd(y, y, hn::Set(d, 1.0F)));
    });
  } else if (layer.activation == Activation::kRelu) {
    ChainAndSum(layer, rows, gradient, bias, [=](Vector g, int64_t at) HWY_ATTR {
      return hn::IfThenElseZero(hn::Gt(hn::LoadU(d, outputs + at), hn::Zero(d)), g);
    });
  } else {
    ChainAndSum(layer, rows, gradient, bias, [](Vector g, int64_t /*at*/) HWY_ATTR { return g; });
  }
}

// A tile of the input, as [rows][width]. Selected rows are copied together unless they already are.
const float* InputTile(const DenseInput& input, int64_t width, int64_t first, int rows) {
  if (input.selection == nullptr) return input.table + first * width;
  const int32_t* selected = input.selection + first;
  thread_local std::vector<float> gathered;
  gathered.resize(std::max<size_t>(gathered.size(), width * kTileRows));
  for (int64_t row = 0, end = 1; row < rows; row = end++) {
    while (end < rows && selected[end] == selected[end - 1] + 1) ++end;
    const float* run = input.table + selected[row] * width;
    if (end - row == rows) return run;
    std::copy_n(run, (end - row) * width, &gathered[row * width]);
  }
  return gathered.data();
}

// The last layer is on the tape only if it has an activation.
int64_t TapeWidth(const Layer& head) {
  return head.tape + (head.activation != Activation::kNone ? head.output_stride : 0);
}

HWY_INLINE void CopyTile(const Strided<const float>& from, int rows, int outputs,
                         const DenseOutput& to) {
  if (from.output_stride == 1 && to.output_stride == 1) {
    for (int row = 0; row < rows; ++row)
      std::copy_n(from.data + row * from.row_stride, outputs, to.data + row * to.row_stride);
    return;
  }
  for (int o = 0; o < outputs; ++o) {
    const float* source = from.data + o * from.output_stride;
    float* target = to.data + o * to.output_stride;
    for (int row = 0; row < rows; ++row)
      target[row * to.row_stride] = source[row * from.row_stride];
  }
}

// Two tiles of any layer's inputs or outputs, for one to be computed from the other.
std::pair<float*, float*> ScratchTiles(Layers layers, bool with_input) {
  int64_t widest = with_input ? layers.front().input_stride : 0;
  for (const Layer& layer : layers) widest = std::max<int64_t>(widest, layer.output_stride);
  thread_local hwy::AlignedVector<float> scratch;
  scratch.resize(std::max<size_t>(scratch.size(), 2 * widest * kTileRows));
  return {scratch.data(), scratch.data() + widest * kTileRows};
}

}  // namespace

// The tape holds tile after tile, and within a tile layer after layer.
void ForwardTiles(Layers layers, const float* packed, const DenseInput& input,
                  const DenseOutput& output, float* tape) {
  auto [scratch, spare] = ScratchTiles(layers, /*with_input=*/false);
  const Layer& head = layers.back();
  const int64_t tape_width = TapeWidth(head);
  const bool direct = output.output_stride == 1 && head.outputs % kLanes == 0 &&
                      head.activation == Activation::kNone;
  for (int64_t first = 0; first < input.rows; first += kTileRows) {
    const int rows = static_cast<int>(std::min<int64_t>(kTileRows, input.rows - first));
    const float* x = InputTile(input, layers.front().inputs, first, rows);
    int64_t x_stride = layers.front().inputs;
    for (const Layer& layer : layers) {
      const bool recorded =
          tape != nullptr && (&layer != &head || head.activation != Activation::kNone);
      float* y = recorded ? tape + first * tape_width + rows * layer.tape : scratch;
      const bool in_place = direct && &layer == &head;
      if (in_place) y = output.data + first * output.row_stride;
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
                .c_stride = in_place ? output.row_stride : layer.output_stride});
      Activate(layer, rows, y);
      x = y;
      x_stride = layer.output_stride;
      std::swap(scratch, spare);
    }
    if (direct) continue;
    CopyTile({x, x_stride, 1}, rows, head.outputs,
             {output.data + first * output.row_stride, output.row_stride, output.output_stride});
  }
}

// Adds to `sums`, which is laid out like `packed`. The first layer's weight gradient goes to
// by_input, because the caller's input is not padded, and the others' to by_output, which wastes no
// lanes on a narrow head. Without `of_weights`, only the biases' sums are kept.
void BackwardTiles(Layers layers, const float* packed, const DenseInput& input, const float* tape,
                   const Strided<const float>& given, float* sums, bool of_weights,
                   float* input_gradient) {
  auto [dy, dx] = ScratchTiles(layers, /*with_input=*/input_gradient != nullptr);
  const Layer& head = layers.back();
  const int inputs = layers.front().inputs;
  const int64_t tape_width = TapeWidth(head);
  for (int64_t first = 0; first < input.rows; first += kTileRows) {
    const int rows = static_cast<int>(std::min<int64_t>(kTileRows, input.rows - first));
    CopyTile({given.data + first * given.row_stride, given.row_stride, given.output_stride}, rows,
             head.outputs, {dy, head.output_stride, 1});
    Deactivate(head, rows, tape + first * tape_width + rows * head.tape, dy, sums + head.bias);
    for (int l = static_cast<int>(layers.size()) - 1; l >= 0; --l) {
      const Layer& layer = layers[l];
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
      if (l == 0 && of_weights) {
        Multiply({.m = inputs,
                  .n = layer.outputs,
                  .k = rows,
                  .a = InputTile(input, inputs, first, rows),
                  .a_row_stride = 1,
                  .a_k_stride = inputs,
                  .b = dy,
                  .b_stride = layer.output_stride,
                  .start = sums + layer.by_input,
                  .start_stride = layer.output_stride,
                  .c = sums + layer.by_input,
                  .c_stride = layer.output_stride});
      }
      if (l == 0) break;
      const float* x = tape + first * tape_width + rows * layers[l - 1].tape;
      if (of_weights) {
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
      }
      Deactivate(layers[l - 1], rows, x, dx, sums + layers[l - 1].bias);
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

DenseStack::DenseStack(const DenseShape& shape) {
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
                       .parameters = shape.offset(layers_.size()),
                       .by_input = reserve(int64_t{inputs} * output_stride),
                       .by_output = reserve(int64_t{dense.outputs} * input_stride),
                       .bias = reserve(output_stride),
                       .tape = tape_width_});
    inputs = dense.outputs;
  }
  if (layers_.back().activation != Activation::kNone) tape_width_ += layers_.back().output_stride;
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

void DenseStack::Forward(const float* packed, const DenseInput& input, const DenseOutput& output,
                         float* tape) const {
  HWY_DYNAMIC_DISPATCH(ForwardTiles)(layers_, packed, input, output, tape);
}

void DenseStack::Backward(const float* packed, const DenseInput& input, const float* tape,
                          const Strided<const float>& output_gradient, float* parameter_gradient,
                          float* input_gradient) const {
  thread_local hwy::AlignedVector<float> sums;
  sums.assign(packed_size_, 0.0F);
  HWY_DYNAMIC_DISPATCH(BackwardTiles)
  (layers_, packed, input, tape, output_gradient, sums.data(), parameter_gradient != nullptr,
   input_gradient);
  if (parameter_gradient == nullptr) return;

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
