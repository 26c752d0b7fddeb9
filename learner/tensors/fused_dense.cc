#include "learner/tensors/fused_dense.h"

namespace troupe {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// One forward pass, and what its backward pass needs.
struct Pass : torch::CustomClassHolder {
  Pass(const DenseStack& stack, const Tensor& chosen) : kernel(stack), samples(chosen) {}

  DenseInput Input(const Tensor& table) const {
    if (!samples.defined()) return {table.const_data_ptr<float>(), table.size(0)};
    return {table.const_data_ptr<float>(), samples.numel(), samples.const_data_ptr<int32_t>()};
  }

  Tensor Forward(const Tensor& parameters, const Tensor& table, bool record) {
    const DenseInput input = Input(table);
    parameter_count = parameters.numel();
    packed = at::empty({kernel.packed_size()});
    kernel.Pack(parameters.const_data_ptr<float>(), packed.data_ptr<float>());
    if (record) tape = at::empty({kernel.tape_size(input.rows)});
    Tensor outputs = at::empty({kernel.outputs(), input.rows});
    kernel.Forward(packed.const_data_ptr<float>(), input, outputs.data_ptr<float>(), input.rows,
                   record ? tape.data_ptr<float>() : nullptr);
    return outputs;
  }

  const DenseStack& kernel;
  Tensor samples;
  int64_t parameter_count = 0;
  Tensor packed;
  Tensor tape;
};

// NOLINTBEGIN(readability-identifier-naming): LibTorch calls these by name.
struct DenseFunction : torch::autograd::Function<DenseFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& parameters, const Tensor& table,
                        const c10::intrusive_ptr<Pass>& pass) {
    context->saved_data["pass"] = c10::IValue::make_capsule(pass);
    context->save_for_backward({table});
    return pass->Forward(parameters, table, /*record=*/true);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto pass =
        c10::static_intrusive_pointer_cast<Pass>(context->saved_data["pass"].toCapsule());
    const Tensor table = context->get_saved_variables()[0];
    const Tensor output_gradient = gradients[0].contiguous();
    const Tensor parameter_gradient = at::zeros({pass->parameter_count});
    const Tensor input_gradient = context->needs_input_grad(1) ? at::empty_like(table) : Tensor();
    pass->kernel.Backward(pass->packed.const_data_ptr<float>(), pass->Input(table),
                          pass->tape.const_data_ptr<float>(),
                          output_gradient.const_data_ptr<float>(),
                          parameter_gradient.data_ptr<float>(),
                          input_gradient.defined() ? input_gradient.data_ptr<float>() : nullptr);
    return {parameter_gradient, input_gradient, Tensor()};
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Tensor FusedDense(const DenseStack& kernel, const Tensor& parameters, const Tensor& table,
                  const Tensor& samples) {
  TORCH_CHECK(table.dim() == 2 && table.size(1) == kernel.inputs(), "a network of ",
              kernel.inputs(), " inputs was given ", table.sizes());
  // The kernel gathers rows itself only from a table of constant floats.
  if (samples.defined() && (table.requires_grad() || table.scalar_type() != at::kFloat)) {
    return FusedDense(kernel, parameters, table.index_select(0, samples), Tensor());
  }
  const auto pass =
      c10::make_intrusive<Pass>(kernel, samples.defined() ? samples.contiguous() : samples);
  const Tensor floats = table.to(at::kFloat).contiguous();
  if (at::GradMode::is_enabled() && (parameters.requires_grad() || table.requires_grad())) {
    return DenseFunction::apply(parameters.contiguous(), floats, pass);
  }
  return pass->Forward(parameters.contiguous(), floats, /*record=*/false);
}

}  // namespace troupe
