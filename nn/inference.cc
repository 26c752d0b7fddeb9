#include "nn/inference.h"

#include <algorithm>
#include <array>
#include <utility>
#include <variant>

#include "hwy/aligned_allocator.h"
#include "nn/pointwise.h"

namespace troupe {
namespace {

using Parameters = absl::Span<const float>;

// Never shrinks.
float* Room(std::vector<float>& buffer, int64_t size) {
  if (std::ssize(buffer) < size) buffer.resize(size);
  return buffer.data();
}

const float* RowOf(const DenseInput& input, int64_t row, int64_t width) {
  return input.table + (input.selection != nullptr ? input.selection[row] : row) * width;
}

class PackedDense {
 public:
  PackedDense(const DenseShape& shape, Parameters parameters)
      : kernel_(shape), packed_(kernel_.packed_size()) {
    kernel_.Pack(parameters.data(), packed_.data());
  }

  void operator()(const DenseInput& input, float* /*memory*/, const DenseOutput& output) const {
    kernel_.Forward(packed_.data(), input, output, /*tape=*/nullptr);
  }

 private:
  DenseStack kernel_;
  hwy::AlignedVector<float> packed_;
};

// The cells under the kernel at one place of the result, with zeros beyond the grid's edges.
void CopyPatch(const Convolution& layer, const float* cells, int y, int x, float* patch) {
  const Grid& grid = layer.grid;
  const int64_t channels = grid.channels;
  const int top = y * layer.stride - layer.padding;
  const int left = x * layer.stride - layer.padding;
  const int first = std::max(left, 0);
  const int end = std::min(left + layer.kernel, grid.width);
  if (layer.padding > 0) std::fill_n(patch, layer.patch_size(), 0.0F);
  for (int64_t line = std::max(top, 0);
       first < end && line < std::min(top + layer.kernel, grid.height); ++line) {
    std::copy_n(cells + (line * grid.width + first) * channels, (end - first) * channels,
                patch + ((line - top) * layer.kernel + first - left) * channels);
  }
}

// Each of these returns the function that runs one stage. Only a dense one is ever the last, so the
// others write whole rows.

PackedDense Prepare(const DenseShape& shape, const Stage& /*stage*/, Parameters parameters) {
  return {shape, parameters};
}

// A dense layer on every patch.
auto Prepare(const Convolution& layer, const Stage& stage, Parameters parameters) {
  std::vector<float> scaled(parameters.begin(), parameters.end());
  for (float& weight : absl::MakeSpan(scaled).first(scaled.size() - layer.filters))
    weight *= layer.scale();
  const PackedDense filters({layer.patch_size(), {{layer.filters, layer.activation}}}, scaled);
  return [layer, filters, width = stage.inputs](const DenseInput& input, float* /*memory*/,
                                                const DenseOutput& output) {
    constexpr int64_t kPatches = 96;
    thread_local std::vector<float> buffer;
    float* patches = Room(buffer, kPatches * layer.patch_size());
    const Grid result = layer.Result();
    const int64_t places = int64_t{result.height} * result.width;
    for (int64_t row = 0; row < input.rows; ++row) {
      const float* from = RowOf(input, row, width);
      float* to = output.data + row * output.row_stride;
      for (int grid = 0; grid < layer.count; ++grid, from += layer.grid.size()) {
        for (int64_t first = 0; first < places; first += kPatches) {
          const int64_t count = std::min(kPatches, places - first);
          for (int64_t i = 0; i < count; ++i) {
            const auto place = static_cast<int>(first + i);
            CopyPatch(layer, from, place / result.width, place % result.width,
                      patches + i * layer.patch_size());
          }
          filters({patches, count}, nullptr, DenseOutput::Rows(to, layer.filters));
          to += count * layer.filters;
        }
      }
      std::copy_n(from, width - layer.count * layer.grid.size(), to);
    }
  };
}

auto Prepare(const LayerNorm& /*layer*/, const Stage& stage, Parameters parameters) {
  return [own = std::vector(parameters.begin(), parameters.end()), width = stage.inputs](
             const DenseInput& input, float* /*memory*/, const DenseOutput& output) {
    for (int64_t row = 0; row < input.rows; ++row)
      NormalizeRow(RowOf(input, row, width), width, own.data(), output.data + row * width);
  };
}

auto Prepare(const Gru& layer, const Stage& stage, Parameters parameters) {
  return [recall = PackedDense({layer.size, {{3 * layer.size}}}, parameters), size = stage.outputs](
             const DenseInput& input, float* memory, const DenseOutput& output) {
    thread_local std::vector<float> buffer;
    float* terms = Room(buffer, input.rows * 3 * size);
    recall({memory, input.rows}, nullptr, DenseOutput::Rows(terms, 3 * size));
    GruForward({input.rows, size, input.table, terms, memory}, memory);
    std::copy_n(memory, input.rows * size, output.data);
  };
}

auto Prepare(const Standardization& layer, const Stage& stage, Parameters parameters) {
  return [layer, own = std::vector(parameters.begin(), parameters.end()), width = stage.inputs](
             const DenseInput& input, float* /*memory*/, const DenseOutput& output) {
    const float* mean = own.data();
    const float* scale = mean + layer.count;
    for (int64_t row = 0; row < input.rows; ++row) {
      std::copy_n(RowOf(input, row, width), width, output.data + row * width);
      float* x = output.data + row * width + layer.first;
      for (int i = 0; i < layer.count; ++i) {
        x[i] = std::clamp((x[i] - mean[i]) * scale[i], -Standardization::kLimit,
                          Standardization::kLimit);
      }
    }
  };
}

}  // namespace

Inference::Inference(const NetworkShape& shape, absl::Span<const float> parameters)
    : tile_rows_(std::max<int64_t>(1, (int64_t{96} << 10) / std::ranges::max(shape.Widths()))) {
  for (const Stage& stage : shape.Stages()) {
    const Parameters own = parameters.subspan(stage.offset, stage.size);
    std::visit(
        [&](const auto& work) { steps_.push_back({stage.outputs, Prepare(work, stage, own)}); },
        stage.work);
  }
}

void Inference::Forward(const DenseInput& input, float* memory, float* output,
                        int64_t output_stride) const {
  thread_local std::array<std::vector<float>, 2> buffers;
  DenseInput rows = input;
  for (size_t s = 0; s + 1 < steps_.size(); ++s) {
    float* next = Room(buffers.at(s % 2), input.rows * steps_[s].outputs);
    steps_[s].run(rows, memory, DenseOutput::Rows(next, steps_[s].outputs));
    rows = {next, input.rows};
  }
  steps_.back().run(rows, memory, DenseOutput::Columns(output, output_stride));
}

}  // namespace troupe
