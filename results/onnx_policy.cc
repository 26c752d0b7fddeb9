#include "results/onnx_policy.h"

#include <algorithm>
#include <variant>
#include <vector>

#include "nn/categorical.h"
#include "results/onnx_graph.h"

namespace troupe {
namespace {

using Integers = OnnxGraph::Integers;

// One layer's place in the graph.
struct Site {
  OnnxGraph& graph;
  std::string x;  // [batch][width]
  int64_t width;
  std::string weight;  // its two parameters
  std::string bias;
};

std::string Activate(OnnxGraph& graph, Activation activation, const std::string& x) {
  if (activation == Activation::kNone) return x;
  return graph.Apply(activation == Activation::kTanh ? "Tanh" : "Relu", {x});
}

std::string Linear(const Site& site, const std::string& x) {
  return site.graph.Apply("Gemm", {x, site.weight, site.bias}, {{"transB", 1}});
}

// Puts `part` in the place of `count` numbers from `first`.
std::string Splice(const Site& site, int64_t first, int64_t count, const std::string& part) {
  std::vector<std::string> parts;
  if (first > 0) parts.push_back(site.graph.Slice(site.x, 0, first));
  parts.push_back(part);
  if (const int64_t end = first + count; end < site.width)
    parts.push_back(site.graph.Slice(site.x, end, site.width - end));
  return site.graph.Join(parts);
}

std::string Add(const DenseLayer& layer, const Site& site) {
  return Activate(site.graph, layer.activation, Linear(site, site.x));
}

std::string Add(const Convolution& layer, const Site& site) {
  OnnxGraph& graph = site.graph;
  const Grid& grid = layer.grid;
  const auto channels_first = [&](const std::string& x) {
    return graph.Apply("Transpose", {x}, {{"perm", Integers{0, 3, 1, 2}}});
  };
  std::string x = graph.Slice(site.x, 0, layer.count * grid.size());
  if (grid.pixels) x = graph.Apply("Mul", {x, graph.Float(layer.scale())});
  x = graph.Apply("Reshape", {x, graph.List({-1, grid.height, grid.width, grid.channels})});
  x = graph.Apply("Conv", {channels_first(x), channels_first(site.weight), site.bias},
                  {{"kernel_shape", Integers(2, layer.kernel)},
                   {"strides", Integers(2, layer.stride)},
                   {"pads", Integers(4, layer.padding)}});
  x = graph.Apply("Transpose", {Activate(graph, layer.activation, x)},
                  {{"perm", Integers{0, 2, 3, 1}}});
  x = graph.Apply("Reshape", {x, graph.List({-1, layer.count * layer.Result().size()})});
  return Splice(site, 0, layer.count * grid.size(), x);
}

std::string Add(const LayerNorm& /*layer*/, const Site& site) {
  return site.graph.Apply("LayerNormalization", {site.x, site.weight, site.bias},
                          {{"epsilon", LayerNorm::kEpsilon}});
}

std::string Add(const Gru& layer, const Site& site) {
  OnnxGraph& graph = site.graph;
  const std::string state = graph.Input("memory", OnnxGraph::kFloat, {layer.size});
  const std::string recalled = Linear(site, state);
  const auto term = [&](const std::string& terms, int64_t index) {
    return graph.Slice(terms, index * layer.size, layer.size);
  };
  const auto gate = [&](int index) {
    return graph.Apply("Sigmoid",
                       {graph.Apply("Add", {term(site.x, index), term(recalled, index)})});
  };
  const std::string kept = graph.Apply("Mul", {gate(0), term(recalled, 2)});
  const std::string candidate = graph.Apply("Tanh", {graph.Apply("Add", {term(site.x, 2), kept})});
  const std::string held = graph.Apply("Mul", {gate(1), graph.Apply("Sub", {state, candidate})});
  std::string next = graph.Apply("Add", {candidate, held});
  graph.Output("next_memory", next, OnnxGraph::kFloat, {layer.size});
  return next;
}

std::string Add(const Standardization& layer, const Site& site) {
  OnnxGraph& graph = site.graph;
  std::string x = graph.Slice(site.x, layer.first, layer.count);
  x = graph.Apply("Mul", {graph.Apply("Sub", {x, site.weight}), site.bias});
  x = graph.Apply("Clip",
                  {x, graph.Float(-Standardization::kLimit), graph.Float(Standardization::kLimit)});
  return Splice(site, layer.first, layer.count, x);
}

std::string AddInputs(const PolicyWeights& policy, const ObservationSpace& space,
                      OnnxGraph& graph) {
  const bool bytes = space.dtype == Dtype::kUint8;
  std::string x =
      graph.Input("observation", bytes ? OnnxGraph::kByte : OnnxGraph::kFloat, {space.size()});
  if (bytes) x = graph.Cast(x, OnnxGraph::kFloat);
  if (!policy.agent_id) return x;
  const std::string id = graph.Input("agent_id", OnnxGraph::kInt64, {});
  const std::string off_and_on = graph.Floats({0, 1}, {2});
  return graph.Join(
      {x, graph.Apply("OneHot", {id, graph.List({std::ssize(policy.agents)}), off_and_on})});
}

// Returns the likeliest choice of each part.
std::string AddChoices(const AgentGroup& group, Head head, const std::string& outputs,
                       OnnxGraph& graph) {
  const ActionSpace& space = group.action;
  std::string logits = graph.Slice(outputs, 0, space.logits());
  if (group.masked) {
    const std::string legal = graph.Input("action_mask", OnnxGraph::kBool, {space.logits()});
    logits = graph.Apply("Where", {legal, logits, graph.Float(kMaskedLogit)});
  }
  graph.Output(head == Head::kValues ? "values" : "logits", logits, OnnxGraph::kFloat,
               {space.logits()});
  std::vector<std::string> best;
  for (int first = 0; const int choices : space.choices) {
    best.push_back(graph.Apply("ArgMax", {graph.Slice(logits, first, choices)}, {{"axis", 1}}));
    first += choices;
  }
  return graph.Join(best);
}

// Returns the action without noise, within its bounds.
std::string AddContinuous(const PolicyWeights& policy, const ActionSpace& space,
                          const std::string& outputs, OnnxGraph& graph) {
  const int size = space.dimensions();
  std::vector<float> centres;
  std::vector<float> scales;
  for (int d = 0; d < size; ++d) {
    centres.push_back(space.Stretch(d).first);
    scales.push_back(space.Stretch(d).second);
  }
  const std::string scale = graph.Floats(scales, {size});
  std::string raw = graph.Slice(outputs, space.logits(), size);
  if (policy.head == Head::kSquashed) raw = graph.Apply("Tanh", {raw});
  const std::string mean =
      graph.Apply("Add", {graph.Apply("Mul", {raw, scale}), graph.Floats(centres, {size})});
  if (policy.head == Head::kStochastic) {
    const std::string log_std = graph.Floats(absl::MakeSpan(policy.parameters).last(size), {size});
    const std::string deviation = graph.Apply("Mul", {graph.Apply("Exp", {log_std}), scale});
    graph.Output("mean", mean, OnnxGraph::kFloat, {size});
    graph.Output("std", graph.Apply("Expand", {deviation, graph.Apply("Shape", {mean})}),
                 OnnxGraph::kFloat, {size});
  }
  return graph.Apply("Min", {graph.Apply("Max", {mean, graph.Floats(space.low, {size})}),
                             graph.Floats(space.high, {size})});
}

}  // namespace

std::string EncodeOnnx(const PolicyWeights& policy, const AgentGroup& group) {
  OnnxGraph graph(policy.name);
  const std::vector<ParameterSlice> slices = policy.shape.Parameters();
  const std::vector<int64_t> widths = policy.shape.Widths();
  const auto parameter = [&](size_t s) {
    return graph.Floats(absl::MakeSpan(policy.parameters).subspan(slices[s].offset, slices[s].size),
                        slices[s].shape);
  };
  std::string x = AddInputs(policy, group.observation, graph);
  for (size_t l = 0; l < policy.shape.layers.size(); ++l) {
    const Site site = {graph, x, widths[l], parameter(2 * l), parameter(2 * l + 1)};
    x = std::visit([&](const auto& layer) { return Add(layer, site); }, policy.shape.layers[l]);
  }

  const ActionSpace& space = group.action;
  const OnnxGraph::Type type = space.continuous() ? OnnxGraph::kFloat : OnnxGraph::kInt64;
  std::vector<std::string> action;
  if (space.parts() > 0)
    action.push_back(graph.Cast(AddChoices(group, policy.head, x, graph), type));
  if (space.continuous()) action.push_back(AddContinuous(policy, space, x, graph));
  graph.Output("action", graph.Join(action), type, {space.size()});
  return graph.Serialize();
}

}  // namespace troupe
