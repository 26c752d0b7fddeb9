#include "learner/tensors/fused_dense.h"

#include <utility>

namespace troupe {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// One forward pass, and what its backward pass needs.
struct Pass : torch::CustomClassHolder {
  Pass(const FusedDense& dense, Tensor chosen, bool rows)
      : kernel(dense), samples(std::move(chosen)), by_row(rows) {}

  const FusedDense& kernel;
  Tensor samples;
  bool by_row;
  std::vector<Tensor> notes;
};

// NOLINTBEGIN(readability-identifier-naming): LibTorch calls these by name.
struct DenseFunction : torch::autograd::Function<DenseFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& parameters, const Tensor& table,
                        const c10::intrusive_ptr<Pass>& pass) {
    context->saved_data["pass"] = c10::IValue::make_capsule(pass);
    context->save_for_backward({parameters, table});
    return pass->kernel.Forward({parameters, table, pass->samples, pass->by_row}, &pass->notes);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto pass =
        c10::static_intrusive_pointer_cast<Pass>(context->saved_data["pass"].toCapsule());
    const variable_list saved = context->get_saved_variables();
    const Tensor input_gradient =
        context->needs_input_grad(1) ? at::empty_like(saved[1]) : Tensor();
    return {pass->kernel.Backward({saved[0], saved[1], pass->samples, pass->by_row}, pass->notes,
                                  gradients[0].contiguous(), input_gradient),
            input_gradient, Tensor()};
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Tensor FusedDense::Apply(const Tensor& parameters, const Tensor& table, const Tensor& samples,
                         bool by_row) const {
  // A kernel gathers rows itself only from a table of constant floats.
  if (samples.defined() && (table.requires_grad() || table.scalar_type() != at::kFloat)) {
    return Apply(parameters, table.index_select(0, samples), Tensor(), by_row);
  }
  const Arguments arguments = {parameters.contiguous(), table.to(at::kFloat).contiguous(),
                               samples.defined() ? samples.contiguous() : samples, by_row};
  if (at::GradMode::is_enabled() && (parameters.requires_grad() || table.requires_grad())) {
    return DenseFunction::apply(arguments.parameters, arguments.table,
                                c10::make_intrusive<Pass>(*this, arguments.samples, by_row));
  }
  return Forward(arguments, nullptr);
}

}  // namespace troupe
