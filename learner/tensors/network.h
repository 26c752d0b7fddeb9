// A network as the learner runs it.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/random.h"
#include "learner/tensors/compute.h"
#include "learner/tensors/fused_dense.h"
#include "learner/tensors/torch.h"
#include "nn/network.h"

namespace troupe {

// Orthogonal weights with the activation's usual gain, or `head_gain` in the last layer, and zero
// biases. On the CPU, so that a seed means the same on every device.
Tensor InitialParameters(const NetworkShape& shape, double head_gain, double log_std,
                         RandomStream random);

// Where a recurrent network's state comes from. Samples are [step][chunk], with `span` steps. Each
// takes its state from the step before if it follows on from that, and otherwise from `states`.
struct Recall {
  Tensor states;  // [row of the table][size]
  // [row of the table][1]: 1 or 0. Without it every step follows on, and `states` has only the
  // first's.
  Tensor follows;
  int64_t span = 1;
  Tensor* after = nullptr;  // if given, gets the state after the last step
};

// A pure function of one flat tensor of parameters, so that Adam, clipping and publishing each take
// a few operations. Thread-safe.
class Network {
 public:
  // With `by_row`, its outputs are [sample][output].
  Network(NetworkShape shape, const Compute& compute, bool by_row = false)
      : Network(std::move(shape), compute.precision(), &compute, by_row) {}
  // Without `kernels`, it is made of LibTorch's own operations.
  Network(NetworkShape shape, at::ScalarType precision, const Compute* kernels = nullptr,
          bool by_row = false);

  const NetworkShape& shape() const { return shape_; }

  // From a table of [row][input], of floats or bytes, to float32 [output][sample]. `samples` lists
  // rows of the table, as int32. By default all are taken.
  Tensor Forward(const Tensor& parameters, const Tensor& table, const Tensor& samples = {},
                 const Recall& recall = {}) const;

  // [log_stds]
  Tensor LogStd(const Tensor& parameters) const;

 private:
  // One stage, while it runs.
  struct Pass {
    const Stage& stage;
    const FusedDense* kernel;  // for its dense layers, or null
    Tensor parameters;         // its own first
    const Tensor& samples;
    const Recall& recall;
  };

  // From [sample][input] to [sample][output].
  Tensor Run(const DenseShape& shape, const Pass& pass, const Tensor& x) const;
  Tensor Run(const Convolution& layer, const Pass& pass, const Tensor& x) const;
  Tensor Run(const LayerNorm& layer, const Pass& pass, const Tensor& x) const;
  Tensor Run(const Gru& layer, const Pass& pass, const Tensor& x) const;
  Tensor Run(const Standardization& layer, const Pass& pass, const Tensor& x) const;

  NetworkShape shape_;
  at::ScalarType precision_;  // of products
  at::ScalarType real_;       // of everything else
  bool by_row_;
  std::vector<Stage> stages_;
  std::vector<std::shared_ptr<const FusedDense>> kernels_;  // of each stage
};

}  // namespace troupe
