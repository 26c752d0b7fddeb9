// A network as the learner runs it.
#pragma once

#include <memory>
#include <vector>

#include "core/random.h"
#include "learner/tensors/compute.h"
#include "learner/tensors/torch.h"

#include "nn/network.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

NetworkShape MakeShape(const v1::ModelConfig& model, int inputs, int outputs);

// Orthogonal weights with the activation's usual gain, or `head_gain` in the last layer, and zero
// biases. On the CPU, so that a seed means the same on every device.
Tensor InitialParameters(const NetworkShape& shape, double head_gain, double log_std,
                         RandomStream random);

// A pure function of one flat tensor of parameters, so that Adam, clipping and publishing each take
// a few operations. Thread-safe.
class Network {
 public:
  Network(const NetworkShape& shape, const Compute& compute)
      : Network(shape, compute.precision(), compute.Fuse(shape)) {}
  // Without `kernel`, it is made of LibTorch's own operations.
  Network(NetworkShape shape, at::ScalarType precision,
          std::shared_ptr<const FusedDense> kernel = nullptr);

  const NetworkShape& shape() const { return shape_; }

  // From a table of [row][input] to float32 [output][sample]. // `samples` lists rows of the table,
  // as int32. By default all are taken.
  Tensor Forward(const Tensor& parameters, const Tensor& table, const Tensor& samples = {}) const;

  // [log_stds]
  Tensor LogStd(const Tensor& parameters) const;

 private:
  NetworkShape shape_;
  at::ScalarType precision_;
  std::vector<int64_t> sizes_;  // of each of the shape's parameters
  std::shared_ptr<const FusedDense> kernel_;
};

}  // namespace troupe
