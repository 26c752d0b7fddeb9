#include "learner/tensors/fused_dense.h"

namespace troupe {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// What the backward pass needs from the forward one.
struct Recording : torch::CustomClassHolder {
  const DenseStack* kernel = nullptr;
  int64_t parameter_count = 0;
  Tensor packed;
  Tensor tape;
};

Tensor RunForward(const Tensor& parameters, const Tensor& inputs, Recording& recording) {
  const DenseStack& kernel = *recording.kernel;
  const int64_t rows = inputs.size(0);
  recording.parameter_count = parameters.numel();
  recording.packed = at::empty({kernel.packed_size()});
  kernel.Pack(parameters.const_data_ptr<float>(), recording.packed.data_ptr<float>());
  Tensor outputs = at::empty({kernel.outputs(), rows});
  kernel.Forward(recording.packed.const_data_ptr<float>(), inputs.const_data_ptr<float>(), rows,
                 outputs.data_ptr<float>(), rows,
                 recording.tape.defined() ? recording.tape.data_ptr<float>() : nullptr);
  return outputs;
}

// NOLINTBEGIN(readability-identifier-naming): LibTorch calls these by name.
struct DenseFunction : torch::autograd::Function<DenseFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& parameters, const Tensor& inputs,
                        const DenseStack* kernel) {
    const auto recording = c10::make_intrusive<Recording>();
    recording->kernel = kernel;
    recording->tape = at::empty({kernel->tape_size(inputs.size(0))});
    context->saved_data["recording"] = c10::IValue::make_capsule(recording);
    context->save_for_backward({inputs});
    return RunForward(parameters, inputs, *recording);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto recording =
        c10::static_intrusive_pointer_cast<Recording>(context->saved_data["recording"].toCapsule());
    const Tensor inputs = context->get_saved_variables()[0];
    const Tensor output_gradient = gradients[0].contiguous();
    const Tensor parameter_gradient = at::zeros({recording->parameter_count});
    const Tensor input_gradient = context->needs_input_grad(1) ? at::empty_like(inputs) : Tensor();
    recording->kernel->Backward(
        recording->packed.const_data_ptr<float>(), inputs.const_data_ptr<float>(), inputs.size(0),
        recording->tape.const_data_ptr<float>(), output_gradient.const_data_ptr<float>(),
        parameter_gradient.data_ptr<float>(),
        input_gradient.defined() ? input_gradient.data_ptr<float>() : nullptr);
    return {parameter_gradient, input_gradient, Tensor()};
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Tensor FusedDense(const DenseStack& kernel, const Tensor& parameters, const Tensor& inputs) {
  TORCH_CHECK(inputs.dim() == 2 && inputs.size(1) == kernel.inputs(), "a network of ",
              kernel.inputs(), " inputs was given ", inputs.sizes());
  if (at::GradMode::is_enabled() && (parameters.requires_grad() || inputs.requires_grad())) {
    return DenseFunction::apply(parameters.contiguous(), inputs.contiguous(), &kernel);
  }
  Recording recording;
  recording.kernel = &kernel;
  return RunForward(parameters.contiguous(), inputs.contiguous(), recording);
}

}  // namespace troupe
