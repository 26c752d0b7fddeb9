#include "learner/tensors/network.h"
#include "absl/functional/overload.h"
#include "absl/types/span.h"
#include "learner/tensors/gru.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>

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

double Gain(Activation activation) {
  if (activation == Activation::kTanh) return 5.0 / 3;
  return activation == Activation::kRelu ? std::numbers::sqrt2 : 1;
}

Tensor Activate(Activation activation, const Tensor& x) {
  if (activation == Activation::kTanh) return x.tanh();
  return activation == Activation::kRelu ? x.relu() : x;
}

DenseShape RecurrentHalf(const Gru& layer) { return {layer.size, {{3 * layer.size}}}; }

Tensor Take(const Tensor& table, const Tensor& samples) {
  return samples.defined() ? table.index_select(0, samples) : table;
}

}  // namespace

Tensor InitialParameters(const NetworkShape& shape, double head_gain, double log_std,
                         RandomStream random) {
  Tensor parameters = at::zeros({shape.parameter_count()});
  const std::vector<ParameterSlice> slices = shape.Parameters();
  const auto part = [&](size_t s) {
    return parameters.narrow(0, slices[s].offset, slices[s].size);
  };
  for (size_t l = 0; l < shape.layers.size(); ++l) {
    const auto orthogonal = [&](double gain) {
      const Tensor weight = part(2 * l).view({slices[2 * l].shape[0], -1});
      weight.copy_(gain * Orthogonal(weight.size(0), weight.size(1), random));
    };
    std::visit(
        absl::Overload(
            [&](const DenseLayer& layer) {
              orthogonal(l + 1 == shape.layers.size() ? head_gain : Gain(layer.activation));
            },
            [&](const Convolution& layer) { orthogonal(Gain(layer.activation)); },
            [&](const Gru&) { orthogonal(1); }, [&](const LayerNorm&) { part(2 * l).fill_(1); },
            [&](const Standardization&) { part(2 * l + 1).fill_(1); }),
        shape.layers[l]);
  }
  parameters.slice(0, parameters.numel() - shape.log_stds).fill_(log_std);
  return parameters;
}

Network::Network(NetworkShape shape, at::ScalarType precision, const Compute* kernels, bool by_row)
    : shape_(std::move(shape)),
      precision_(precision),
      real_(at::promote_types(precision, at::kFloat)),
      by_row_(by_row),
      stages_(shape_.Stages()) {
  for (const Stage& stage : stages_) {
    std::optional<DenseShape> dense;
    if (const auto* layers = std::get_if<DenseShape>(&stage.work)) dense = *layers;
    if (const auto* gru = std::get_if<Gru>(&stage.work)) dense = RecurrentHalf(*gru);

    kernels_.push_back(dense && kernels != nullptr
                           ? kernels->Fuse(*dense, /*last=*/&stage == &stages_.back() && !by_row)
                           : nullptr);
  }
}

Tensor Network::Forward(const Tensor& parameters, const Tensor& table, const Tensor& samples,
                        const Recall& recall) const {
  TORCH_CHECK(table.dim() == 2 && table.size(1) == shape_.inputs, "a network of ", shape_.inputs,
              " inputs was given ", table.sizes());
  std::vector<Tensor> parts = {parameters};
  if (stages_.size() > 1) {
    std::vector<int64_t> starts;
    for (const Stage& stage : absl::MakeSpan(stages_).subspan(1)) starts.push_back(stage.offset);
    starts.push_back(parameters.numel());
    std::adjacent_difference(starts.begin(), starts.end(), starts.begin());
    parts = parameters.split_with_sizes(starts);
  }
  Tensor x = table;
  Tensor rows = samples;  // that are yet to be taken from x
  for (size_t s = 0; s < stages_.size(); ++s) {
    const Pass pass = {stages_[s], kernels_[s].get(), parts[s], samples, recall};

    const bool last = s + 1 == stages_.size() && !by_row_;
    if (std::holds_alternative<DenseShape>(pass.stage.work) && pass.kernel != nullptr &&
        (pass.kernel->gives_input_gradient() || !x.requires_grad())) {
      x = pass.kernel->Apply(pass.parameters, x, std::exchange(rows, {}), /*by_row=*/!last);
      if (last) return x;
    } else {
      x = Take(x, std::exchange(rows, {})).to(real_);
      x = std::visit([&](const auto& work) { return Run(work, pass, x); }, pass.stage.work);
    }
  }
  x = Take(x, rows);
  return (by_row_ ? x : x.t()).to(at::kFloat).contiguous();
}

Tensor Network::LogStd(const Tensor& parameters) const {
  return parameters.slice(0, parameters.numel() - shape_.log_stds);
}

Tensor Network::Run(const DenseShape& shape, const Pass& pass, const Tensor& x) const {
  const Tensor parameters = pass.parameters.to(precision_);
  Tensor y = x.to(precision_);
  for (size_t l = 0; const auto [outputs, activation] : shape.layers) {
    const int64_t start = shape.offset(l++);
    const int64_t weights = outputs * y.size(1);
    y = Activate(activation, at::linear(y, parameters.narrow(0, start, weights).view({outputs, -1}),
                                        parameters.narrow(0, start + weights, outputs)));
  }
  return y.to(real_);
}

Tensor Network::Run(const Convolution& layer, const Pass& pass, const Tensor& x) const {
  const Grid& grid = layer.grid;
  const int64_t cells = layer.count * grid.size();
  const std::vector<Tensor> parts =
      pass.parameters.split_with_sizes({pass.stage.size - layer.filters, layer.filters});
  const Tensor weight = (parts[0] * layer.scale())
                            .to(precision_)
                            .view({layer.filters, layer.kernel, layer.kernel, grid.channels});
  const Tensor bias = parts[1].to(precision_);
  const bool whole = cells == x.size(1);
  Tensor y = (whole ? x : x.narrow(1, 0, cells))
                 .reshape({-1, grid.height, grid.width, grid.channels})
                 .to(precision_);
  if (y.is_cpu() && precision_ == at::kFloat) {
    // LibTorch names the channels first, and keeps them last in memory if they come that way.
    y = at::conv2d(y.permute({0, 3, 1, 2}), weight.permute({0, 3, 1, 2}), bias, layer.stride,
                   int64_t{layer.padding})
            .permute({0, 2, 3, 1});
  } else {
    // A product with the patches. cuDNN would round to TF32, vary between runs, and plan while a
    // graph is being recorded.
    const int pad = layer.padding;
    y = at::constant_pad_nd(y, {0, 0, pad, pad, pad, pad})
            .unfold(1, layer.kernel, layer.stride)
            .unfold(2, layer.kernel, layer.stride);
    y = at::linear(y.permute({0, 1, 2, 4, 5, 3}).flatten(3), weight.flatten(1), bias);
  }
  y = Activate(layer.activation, y.reshape({x.size(0), -1})).to(real_);
  return whole ? y : at::cat({y, x.slice(1, cells)}, 1);
}

Tensor Network::Run(const LayerNorm& /*layer*/, const Pass& pass, const Tensor& x) const {
  const std::vector<Tensor> parts = pass.parameters.to(real_).chunk(2);
  return at::layer_norm(x, {x.size(1)}, parts[0], parts[1], LayerNorm::kEpsilon);
}

Tensor Network::Run(const Gru& layer, const Pass& pass, const Tensor& x) const {
  const Recall& recall = pass.recall;
  const auto by_step = [&](const Tensor& rows) { return rows.unflatten(0, {recall.span, -1}); };
  const Tensor stored = Take(recall.states, pass.samples).to(real_);
  const Tensor follows =
      recall.follows.defined() ? by_step(Take(recall.follows, pass.samples).to(real_)) : Tensor();
  std::vector<Tensor> states;
  for (int64_t step = 0; const Tensor& from_input : by_step(x).unbind()) {
    Tensor state = step > 0 ? states.back() : stored.narrow(0, 0, from_input.size(0));
    if (step > 0 && follows.defined())
      state = at::lerp(by_step(stored)[step], state, follows[step]);
    const Tensor from_state = pass.kernel != nullptr
                                  ? pass.kernel->Apply(pass.parameters, state, {}, /*by_row=*/true)
                                  : Run(RecurrentHalf(layer), pass, state);
    states.push_back(GruStep(from_input, from_state, state));
    ++step;
  }
  if (recall.after != nullptr) *recall.after = states.back().to(at::kFloat);
  return at::cat(states);
}

Tensor Network::Run(const Standardization& layer, const Pass& pass, const Tensor& x) const {
  const Tensor moments = pass.parameters.detach().to(real_);
  Tensor y = x.clone();
  y.narrow(1, layer.first, layer.count)
      .sub_(moments.narrow(0, 0, layer.count))
      .mul_(moments.narrow(0, layer.count, layer.count))
      .clamp_(-Standardization::kLimit, Standardization::kLimit);
  return y;
}

}  // namespace troupe
