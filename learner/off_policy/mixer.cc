#include "learner/off_policy/mixer.h"

#include "nn/mixing.h"

namespace troupe {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

MixerRows RowsOf(const Tensor& values, const Tensor& weights) {
  return {values.size(0), values.size(1), weights.size(1) / (values.size(1) + 2),
          values.const_data_ptr<float>(), weights.const_data_ptr<float>()};
}

// One pass each way, where LibTorch's operations would make about twenty.
// NOLINTBEGIN(readability-identifier-naming): LibTorch calls these by name.
struct MixerFunction : torch::autograd::Function<MixerFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& values, const Tensor& weights) {
    context->save_for_backward({values, weights});
    Tensor mixed = at::empty({values.size(0), 1});
    MixForward(RowsOf(values, weights), mixed.data_ptr<float>());
    return mixed;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list given = context->get_saved_variables();
    variable_list of = {at::empty_like(given[0]), at::empty_like(given[1])};
    MixBackward(RowsOf(given[0], given[1]), gradients[0].contiguous().const_data_ptr<float>(),
                of[0].data_ptr<float>(), of[1].data_ptr<float>());
    return of;
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Tensor MixMonotonically(const Tensor& values, const Tensor& weights) {
  if (values.is_cpu() && values.scalar_type() == at::kFloat)
    return MixerFunction::apply(values.contiguous(), weights.contiguous());
  const int64_t agents = values.size(1);
  const int64_t size = weights.size(1) / (agents + 2);
  const std::vector<Tensor> parts = weights.split_with_sizes({agents * size, size, size, 1}, 1);
  const Tensor first = parts[0].abs().unflatten(1, {agents, size});
  const Tensor hidden = at::elu((first * values.unsqueeze(2)).sum(1) + parts[1]);
  return (hidden * parts[2].abs()).sum(1, /*keepdim=*/true) + parts[3];
}

}  // namespace troupe
