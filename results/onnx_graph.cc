#include "results/onnx_graph.h"

#include <array>
#include "absl/functional/overload.h"
#include "absl/strings/str_cat.h"

namespace troupe {
namespace {

void Declare(const std::string& name, OnnxGraph::Type type, const OnnxGraph::Integers& shape,
             v1::OnnxValue& value) {
  value.set_name(name);
  v1::OnnxValue::TensorType& tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  tensor.mutable_shape()->add_dim()->set_dim_param("batch");
  for (const int64_t extent : shape) tensor.mutable_shape()->add_dim()->set_dim_value(extent);
}

}  // namespace

OnnxGraph::OnnxGraph(std::string_view name) {
  model_.set_ir_version(8);
  model_.set_producer_name("troupe");
  model_.add_opset_import()->set_version(17);
  model_.mutable_graph()->set_name(name);
}

std::string OnnxGraph::Input(const std::string& name, Type type, const Integers& shape) {
  Declare(name, type, shape, *model_.mutable_graph()->add_input());
  return name;
}

void OnnxGraph::Output(const std::string& name, const std::string& value, Type type,
                       const Integers& shape) {
  Apply("Identity", {value});
  model_.mutable_graph()->mutable_node()->rbegin()->set_output(0, name);
  Declare(name, type, shape, *model_.mutable_graph()->add_output());
}

template <typename T>
std::string OnnxGraph::Constant(absl::Span<const T> values, Type type, const Integers& shape) {
  v1::OnnxTensor& tensor = *model_.mutable_graph()->add_initializer();
  tensor.set_name(absl::StrCat("constant_", model_.graph().initializer_size()));
  tensor.set_data_type(type);
  tensor.mutable_dims()->Assign(shape.begin(), shape.end());
  tensor.set_raw_data(
      std::string_view(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
  return tensor.name();
}

std::string OnnxGraph::Floats(absl::Span<const float> values, const Integers& shape) {
  return Constant(values, kFloat, shape);
}

std::string OnnxGraph::List(const Integers& values) {
  return Constant<int64_t>(values, kInt64, {std::ssize(values)});
}

std::string OnnxGraph::Apply(std::string_view op, const std::vector<std::string>& inputs,
                             const std::vector<Attribute>& attributes) {
  v1::OnnxNode& node = *model_.mutable_graph()->add_node();
  node.set_op_type(op);
  node.mutable_input()->Assign(inputs.begin(), inputs.end());
  node.add_output(absl::StrCat(op, "_", model_.graph().node_size()));
  for (const auto& [name, value] : attributes) {
    v1::OnnxAttribute& attribute = *node.add_attribute();
    attribute.set_name(name);
    std::visit(absl::Overload([&](float number) { attribute.set_f(number); },
                              [&](int64_t number) { attribute.set_i(number); },
                              [&](const Integers& list) {
                                attribute.mutable_ints()->Assign(list.begin(), list.end());
                              }),
               value);
    attribute.set_type(std::array{1, 2, 7}.at(value.index()));
  }
  return node.output(0);
}

std::string OnnxGraph::Slice(const std::string& x, int64_t first, int64_t count) {
  return Apply("Slice", {x, List({first}), List({first + count}), List({1})});
}

std::string OnnxGraph::Join(const std::vector<std::string>& parts) {
  return parts.size() == 1 ? parts.front() : Apply("Concat", parts, {{"axis", 1}});
}

}  // namespace troupe
