// forward WEIGHTS: runs the file's first policy on one agent's inputs, which come as a JSON list of
// rows, as the actor does and as the learner does. Prints both, as [step][output].
#include <iostream>

#include "core/json.h"
#include "learner/tensors/devices.h"
#include "learner/tensors/network.h"
#include "learner/tensors/state.h"
#include "nn/inference.h"
#include "nn/weights.h"

namespace troupe {
namespace {

Json Run(const PolicyWeights& policy, const std::vector<std::vector<float>>& rows) {
  const NetworkShape& shape = policy.shape;
  const Inference inference(shape, policy.parameters);
  std::vector<float> memory(shape.memory_size());
  std::vector<float> outputs(shape.outputs());
  std::vector<Tensor> table;
  Json result;
  for (const std::vector<float>& row : rows) {
    inference.Forward({row.data(), 1}, memory.data(), outputs.data(), 1);
    result["actor"].push_back(outputs);
    table.push_back(at::tensor(row));
  }
  const int64_t steps = std::ssize(rows);
  const Recall recall = {at::zeros({steps, shape.memory_size()}), at::ones({steps, 1}), steps};
  const Tensor learnt = Network(shape, *OpenCpu({}))
                            .Forward(at::tensor(policy.parameters), at::stack(table), {}, recall);
  for (const Tensor& step : learnt.unbind(1)) result["learner"].push_back(ToVector(step));
  return result;
}

}  // namespace
}  // namespace troupe

int main(int /*argc*/, char** argv) try {
  const auto policies = troupe::DecodeWeights(troupe::ReadFile(argv[1]).value()).value();
  std::cout << troupe::Run(policies.front(), troupe::Json::parse(std::cin));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
