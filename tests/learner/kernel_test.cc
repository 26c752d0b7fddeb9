#include <ATen/Context.h>

#include "learner/tensors/devices.h"
#include "learner/tensors/network.h"
#include "learner/tensors/state.h"
#include "nn/inference.h"
#include "tests/support/session.h"
#include "tests/support/simd_targets.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using Kernel = OnEverySimdTarget;

NetworkShape Mlp(const DenseShape& dense, int log_stds = 0) {
  return {dense.inputs, {dense.layers.begin(), dense.layers.end()}, log_stds};
}

Network OnCpu(const DenseShape& shape) { return {Mlp(shape), *OpenCpu({})}; }

// Every kind of layer, in sizes that fill no vector.
std::vector<NetworkShape> LayeredShapes() {
  constexpr Activation kTanh = Activation::kTanh;
  const Convolution first = {{9, 7, 3, /*pixels=*/true}, /*count=*/2, 5, 3, 2, 1, kTanh};
  const Convolution second = {first.Result(), /*count=*/2, 19, 2, 1, 0, kTanh};
  return {
      {7, {Standardization{1, 5}, DenseLayer{33, kTanh}, LayerNorm(), DenseLayer{4}}},
      {5,
       {DenseLayer{17, kTanh}, DenseLayer{57}, Gru{19}, LayerNorm(), DenseLayer{3}},
       /*log_stds=*/3},
      {2 * 189 + 4, {first, second, DenseLayer{21, kTanh}, DenseLayer{96}, Gru{32}, DenseLayer{6}}},
      {13 * 11, {Convolution{{13, 11, 1}, 1, 3, 3, 1, 4, kTanh}, DenseLayer{2}}},
  };
}

Tensor SomeParameters(const NetworkShape& shape) {
  return InitialParameters(shape, 1, 0, RandomStream(1)) +
         0.05 * at::randn({shape.parameter_count()});
}

// In float64, from LibTorch's own operations.
void ExpectMatchesAutograd(const NetworkShape& shape, const Compute& compute, int64_t rows,
                           bool gathered) {
  const Network network(shape, compute);
  const Network exact(shape, at::kDouble);
  const Tensor parameters = SomeParameters(shape).to(compute.device()).requires_grad_();
  const Tensor table =
      (2 * at::randn({rows, shape.inputs}, compute.device())).set_requires_grad(!gathered);
  const Tensor samples =
      gathered ? at::randint(rows, {rows + 3}, table.options().dtype(at::kInt)) : Tensor();
  const std::vector<Tensor> leaves =
      gathered ? std::vector{parameters} : std::vector{parameters, table};

  const Recall recall = {at::randn({rows, shape.memory_size()}, compute.device()),
                         at::randint(2, {rows, 1}, table.options()),
                         /*span=*/(gathered ? rows + 3 : rows) % 4 == 0 ? 4 : 1};
  const Tensor output = network.Forward(parameters, table, samples, recall);
  const Tensor expected = exact.Forward(parameters, table, samples, recall);
  const Tensor upstream = at::randn_like(expected);
  std::vector<Tensor> got = torch::autograd::grad({output}, leaves, {upstream});
  std::vector<Tensor> wanted = torch::autograd::grad({expected}, leaves, {upstream});
  got.push_back(output);
  wanted.push_back(expected);
  for (size_t i = 0; i < got.size(); ++i) {
    EXPECT_LE((got[i] - wanted[i]).abs().max().item<float>(),
              1e-5 * (1 + wanted[i].abs().max().item<float>()))
        << "result " << i << " of " << shape.inputs << " inputs and " << rows << " rows";
  }
}

void ExpectMatchesAutogradOnOddShapes(const Compute& compute, int64_t most_rows) {
  at::manual_seed(1);
  constexpr Activation kTanh = Activation::kTanh;
  constexpr Activation kRelu = Activation::kRelu;
  std::vector<NetworkShape> shapes = {
      Mlp({1, {{1}}}),
      Mlp({3, {{1, kTanh}, {2}}}),
      Mlp({18, {{64, kTanh}, {64, kTanh}, {5}}}),
      Mlp({7, {{33, kRelu}, {17, kTanh}, {49, kRelu}, {50}}}, /*log_stds=*/3),
      Mlp({54, {{128, kTanh}, {127, kTanh}, {3}}}),
      Mlp({131, {{257, kTanh}, {100, Activation::kNone}, {9}}}),
  };
  // A GPU has no kernel of Troupe's for the others.
  if (compute.device().is_cpu()) std::ranges::copy(LayeredShapes(), std::back_inserter(shapes));
  for (const NetworkShape& shape : shapes) {
    for (const int64_t rows : std::to_array<int64_t>({1, 5, 96, most_rows})) {
      for (const bool gathered : {false, true})
        ExpectMatchesAutograd(shape, compute, rows, gathered);
    }
  }
}

TEST_P(Kernel, OutputsAndGradientsMatchAutogradOnOddShapes) {
  ExpectMatchesAutogradOnOddShapes(*OpenCpu({}), 203);
}

TEST(GpuKernel, OutputsAndGradientsMatchAutogradOnOddShapes) {
  SKIP_WITHOUT_GPU();
  // Enough rows for each block to take several tiles.
  ExpectMatchesAutogradOnOddShapes(*Must(OpenCuda({})), 40'013);
}

TEST_P(Kernel, ARowsOutputIsTheSameBitsInAnyBatch) {
  const Network network = OnCpu({11, {{37, Activation::kTanh}, {5}}});
  const Tensor parameters = at::randn({network.shape().parameter_count()});
  const Tensor table = at::randn({107, 11});
  const Tensor together = network.Forward(parameters, table);
  for (int row = 0; row < 107; ++row) {
    ASSERT_TRUE(
        network.Forward(parameters, table.narrow(0, row, 1)).equal(together.narrow(1, row, 1)));
  }
}

TEST_P(Kernel, TheActorRunsEveryLayerAsTheLearnerDoesAndEachRowAlone) {
  at::manual_seed(1);
  constexpr int64_t kRows = 101;
  for (const NetworkShape& shape : LayeredShapes()) {
    const Tensor parameters = SomeParameters(shape);
    const Tensor table = 20 * at::randn({kRows, shape.inputs});
    const Tensor states = at::randn({kRows, shape.memory_size()});
    Tensor after = states;
    const Tensor expected =
        Network(shape, at::kDouble)
            .Forward(parameters, table, {}, {.states = states, .after = &after});

    const Inference inference(shape, ToVector(parameters));
    const auto run = [&](int64_t batch) {
      const Tensor memory = states.clone();
      const Tensor outputs = at::empty_like(expected);
      for (int64_t row = 0; row < kRows; row += batch) {
        inference.Forward({table[row].data_ptr<float>(), batch}, memory[row].data_ptr<float>(),
                          outputs.data_ptr<float>() + row, kRows);
      }
      return at::cat({outputs, memory.t()});
    };
    EXPECT_TRUE(run(kRows).allclose(at::cat({expected, after.t()}), 0, 1e-4));
    EXPECT_TRUE(run(kRows).equal(run(1)));
  }
}

TEST_P(Kernel, TheGruIsLibTorchsCell) {
  const NetworkShape shape = {7, {DenseLayer{15}, Gru{5}, DenseLayer{1}}};
  const Tensor parameters = SomeParameters(shape);
  const auto part = [&](int index) {
    const ParameterSlice slice = shape.Parameters()[index];
    return parameters.narrow(0, slice.offset, slice.size).view(slice.shape);
  };
  const Tensor table = at::randn({9, 7});
  const Tensor states = at::randn({9, 5});
  Tensor after;
  Network(shape, *OpenCpu({})).Forward(parameters, table, {}, {.states = states, .after = &after});
  EXPECT_TRUE(
      after.allclose(at::gru_cell(table, states, part(0), part(2), part(1), part(3)), 0, 1e-5));
}

TEST_P(Kernel, TanhIsAccurateEverywhere) {
  const Tensor x = at::cat({at::linspace(-12, 12, 100'001), at::tensor({-1e30F, 1e30F, 1e-20F})});
  const Tensor y = OnCpu({1, {{1, Activation::kTanh}, {1}}})
                       .Forward(at::tensor({1.F, 0.F, 1.F, 0.F}), x.unsqueeze(1));
  EXPECT_TRUE(y[0].allclose(x.tanh(), /*rtol=*/1e-6, /*atol=*/0));
}

INSTANTIATE_TEST_SUITE_P(Simd, Kernel, SimdTargets(), SimdTargetName);

}  // namespace
}  // namespace troupe
