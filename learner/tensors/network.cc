#include "learner/tensors/network.h"

#include <algorithm>
#include <numbers>
#include <utility>

namespace troupe {
namespace {

// Uniformly random among the matrices whose rows, or columns if they are fewer, are orthonormal.
Tensor Orthogonal(int64_t rows, int64_t columns, RandomStream& random) {
  const Tensor tall = at::empty({std::max(rows, columns), std::min(rows, columns)});
  std::generate_n(tall.data_ptr<float>(), tall.numel(), [&] { return random.Normal(); });
  const auto [q, r] = at::linalg_qr(tall);
  const Tensor basis = q * r.diagonal().sign();
  return rows < columns ? basis.t() : basis;
}

}  // namespace

NetworkShape MakeShape(const v1::ModelConfig& model, int inputs, int outputs) {
  const Activation activation =
      model.activation() == v1::ACTIVATION_RELU ? Activation::kRelu : Activation::kTanh;
  NetworkShape shape{.inputs = inputs};
  for (const int width : model.hidden()) shape.layers.push_back({width, activation});
  shape.layers.push_back({outputs, Activation::kNone});
  return shape;
}

Tensor InitialParameters(const NetworkShape& shape, double head_gain, double log_std,
                         RandomStream random) {
  Tensor parameters = at::zeros({shape.parameter_count()});
  const std::vector<ParameterSlice> slices = shape.Parameters();
  for (size_t l = 0; l < shape.layers.size(); ++l) {
    double gain = head_gain;
    if (shape.layers[l].activation == Activation::kTanh) gain = 5.0 / 3;
    if (shape.layers[l].activation == Activation::kRelu) gain = std::numbers::sqrt2;
    const ParameterSlice& weight = slices[2 * l];
    parameters.narrow(0, weight.offset, weight.size)
        .view(weight.shape)
        .copy_(gain * Orthogonal(weight.shape[0], weight.shape[1], random));
  }
  parameters.slice(0, parameters.numel() - shape.log_stds).fill_(log_std);
  return parameters;
}

Network::Network(NetworkShape shape, at::ScalarType precision,
                 std::shared_ptr<const FusedDense> kernel)
    : shape_(std::move(shape)), precision_(precision), kernel_(std::move(kernel)) {
  for (const ParameterSlice& slice : shape_.Parameters()) sizes_.push_back(slice.size);
}

Tensor Network::Forward(const Tensor& parameters, const Tensor& table,
                        const Tensor& samples) const {
  TORCH_CHECK(table.dim() == 2 && table.size(1) == shape_.inputs, "a network of ", shape_.inputs,
              " inputs was given ", table.sizes());
  if (kernel_ != nullptr && (!table.requires_grad() || kernel_->gives_input_gradient())) {
    return kernel_->Apply(parameters, table, samples);
  }
  const std::vector<Tensor> parts = parameters.to(precision_).split_with_sizes(sizes_);
  Tensor x = (samples.defined() ? table.index_select(0, samples) : table).to(precision_);
  for (size_t l = 0; l < shape_.layers.size(); ++l) {
    const DenseLayer& layer = shape_.layers[l];
    x = at::linear(x, parts[2 * l].view({layer.outputs, -1}), parts[2 * l + 1]);
    if (layer.activation == Activation::kTanh) x = x.tanh();
    if (layer.activation == Activation::kRelu) x = x.relu();
  }
  return x.t().to(at::kFloat).contiguous();
}

Tensor Network::LogStd(const Tensor& parameters) const {
  return parameters.slice(0, parameters.numel() - shape_.log_stds);
}

}  // namespace troupe
