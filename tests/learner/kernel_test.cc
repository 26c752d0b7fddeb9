#include <ATen/Context.h>

#include "learner/tensors/devices.h"
#include "learner/tensors/network.h"
#include "tests/support/session.h"
#include "tests/support/simd_targets.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using Kernel = OnEverySimdTarget;

Network OnCpu(const NetworkShape& shape) { return {shape, *OpenCpu({})}; }

// In float64, from LibTorch's own operations.
void ExpectMatchesAutograd(const NetworkShape& shape, const Compute& compute, int64_t rows,
                           bool gathered) {
  const Network network(shape, compute);
  const Network exact(shape, at::kDouble);
  const Tensor parameters = (InitialParameters(shape, 1, 0, RandomStream(1)) +
                             0.05 * at::randn({shape.parameter_count()}))
                                .to(compute.device())
                                .requires_grad_();
  const Tensor table =
      (2 * at::randn({rows, shape.inputs}, compute.device())).set_requires_grad(!gathered);
  const Tensor samples =
      gathered ? at::randint(rows, {rows + 3}, table.options().dtype(at::kInt)) : Tensor();
  const std::vector<Tensor> leaves =
      gathered ? std::vector{parameters} : std::vector{parameters, table};

  const Tensor output = network.Forward(parameters, table, samples);
  const Tensor expected = exact.Forward(parameters, table, samples);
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
  const std::vector<NetworkShape> shapes = {
      {1, {{1}}},
      {3, {{1, kTanh}, {2}}},
      {18, {{64, kTanh}, {64, kTanh}, {5}}},
      {7, {{33, kRelu}, {17, kTanh}, {49, kRelu}, {50}}, /*log_stds=*/3},
      {54, {{128, kTanh}, {127, kTanh}, {3}}},
      {131, {{257, kTanh}, {100, Activation::kNone}, {9}}},
  };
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

TEST_P(Kernel, TanhIsAccurateEverywhere) {
  const Tensor x = at::cat({at::linspace(-12, 12, 100'001), at::tensor({-1e30F, 1e30F, 1e-20F})});
  const Tensor y = OnCpu({1, {{1, Activation::kTanh}, {1}}})
                       .Forward(at::tensor({1.F, 0.F, 1.F, 0.F}), x.unsqueeze(1));
  EXPECT_TRUE(y[0].allclose(x.tanh(), /*rtol=*/1e-6, /*atol=*/0));
}

INSTANTIATE_TEST_SUITE_P(Simd, Kernel, SimdTargets(), SimdTargetName);

}  // namespace
}  // namespace troupe
