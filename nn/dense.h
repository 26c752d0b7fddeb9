// The fused CPU kernel for a stack of dense layers. It serves the actor's inference and the
// learner's forward and backward passes.
#pragma once

#include <cstdint>
#include <vector>

#include "nn/network.h"

namespace troupe {

// The first `rows` rows of a table of [row][inputs], or else those that `selection` lists.
struct DenseInput {
  const float* table = nullptr;
  int64_t rows = 0;
  const int32_t* selection = nullptr;
};

// Where a row's outputs go, or their gradients come from.
template <typename Number>
struct Strided {
  // [row][output], for another layer to read.
  static Strided Rows(Number* data, int64_t outputs) { return {data, outputs, 1}; }
  // [output][stride], so that what follows can vectorise along the long axis.
  static Strided Columns(Number* data, int64_t stride) { return {data, 1, stride}; }

  Number* data;
  int64_t row_stride;
  int64_t output_stride;
};
using DenseOutput = Strided<float>;

// Takes a tile of rows through all the layers while it is in cache. A row's output does not depend
// on the other rows or on their number. The object is immutable and the caller owns every buffer,
// so threads can share it.
class DenseStack {
 public:
  explicit DenseStack(const DenseShape& shape);

  int inputs() const { return layers_.front().inputs; }
  int outputs() const { return layers_.back().outputs; }
  // Floats in the kernel's own copy of the parameters.
  int64_t packed_size() const { return packed_size_; }
  // Floats of hidden activations that Forward leaves for Backward.
  int64_t tape_size(int64_t rows) const { return rows * tape_width_; }

  // `parameters` are laid out as DenseShape::offset says.
  void Pack(const float* parameters, float* packed) const;

  // `tape` may be null, for inference.
  void Forward(const float* packed, const DenseInput& input, const DenseOutput& output,
               float* tape) const;

  // Overwrites `parameter_gradient`, and `input_gradient` as [rows][inputs]. Either may be null.

  void Backward(const float* packed, const DenseInput& input, const float* tape,
                const Strided<const float>& output_gradient, float* parameter_gradient,
                float* input_gradient) const;

  // Where one layer's numbers are. Strides are padded to whole vectors, with zeros.
  struct Layer {
    int inputs;
    int outputs;
    Activation activation;
    int input_stride;
    int output_stride;
    int64_t parameters;  // offset of the weight, which the bias follows
    // Offsets in the packed copy, and in the gradient while it is being summed.
    int64_t by_input;   // the weight as [inputs][output_stride]
    int64_t by_output;  // the weight as [outputs][input_stride]
    int64_t bias;
    int64_t tape;  // floats per row that earlier layers take
  };

 private:
  std::vector<Layer> layers_;
  int64_t packed_size_ = 0;
  int64_t tape_width_ = 0;
};

}  // namespace troupe
