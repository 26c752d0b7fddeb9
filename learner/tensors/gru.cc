#include "learner/tensors/gru.h"

#include <vector>

#include "nn/pointwise.h"

namespace troupe {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

GruGates GatesOf(const variable_list& tensors) {
  return {tensors[2].size(0), tensors[2].size(1), tensors[0].const_data_ptr<float>(),
          tensors[1].const_data_ptr<float>(), tensors[2].const_data_ptr<float>()};
}

// The actor's kernel: one pass each way, where LibTorch's operations would make about twenty.
// NOLINTBEGIN(readability-identifier-naming): LibTorch calls these by name.
struct GruFunction : torch::autograd::Function<GruFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& from_input,
                        const Tensor& from_state, const Tensor& state) {
    const variable_list given = {from_input, from_state, state};
    context->save_for_backward(given);
    Tensor next = at::empty_like(state);
    GruForward(GatesOf(given), next.data_ptr<float>());
    return next;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list given = context->get_saved_variables();
    variable_list of = {at::empty_like(given[0]), at::empty_like(given[1]),
                        at::empty_like(given[2])};
    GruBackward(GatesOf(given), gradients[0].contiguous().const_data_ptr<float>(),
                of[0].data_ptr<float>(), of[1].data_ptr<float>(), of[2].data_ptr<float>());
    return of;
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Tensor GruStep(const Tensor& from_input, const Tensor& from_state, const Tensor& state) {
  if (state.is_cpu() && state.scalar_type() == at::kFloat)
    return GruFunction::apply(from_input.contiguous(), from_state.contiguous(), state.contiguous());
  const std::vector<Tensor> x = from_input.chunk(3, 1);
  const std::vector<Tensor> h = from_state.chunk(3, 1);
  const Tensor reset = (x[0] + h[0]).sigmoid();
  const Tensor update = (x[1] + h[1]).sigmoid();
  return at::lerp(at::addcmul(x[2], reset, h[2]).tanh(), state, update);
}

}  // namespace troupe
