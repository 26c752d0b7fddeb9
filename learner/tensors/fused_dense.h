// A device's kernel for a whole stack of dense layers, as a differentiable LibTorch function.
#pragma once

#include <vector>

#include "learner/tensors/torch.h"

namespace troupe {

// Thread-safe.
class FusedDense {
 public:
  // All contiguous. `samples` may be undefined.
  struct Arguments {
    Tensor parameters;
    Tensor table;
    Tensor samples;
    bool by_row;  // outputs are [sample][output], and otherwise [output][sample]

    int64_t rows() const { return samples.defined() ? samples.numel() : table.size(0); }
    const int32_t* selection() const {
      return samples.defined() ? samples.const_data_ptr<int32_t>() : nullptr;
    }
  };

  FusedDense() = default;
  FusedDense(const FusedDense&) = delete;
  FusedDense& operator=(const FusedDense&) = delete;
  virtual ~FusedDense() = default;

  // `table` and `samples` are as for Network::Forward. This object must outlive the backward pass.
  Tensor Apply(const Tensor& parameters, const Tensor& table, const Tensor& samples,
               bool by_row) const;

  virtual bool gives_input_gradient() const = 0;
  // Leaves in `notes`, unless it is null, whatever Backward will need.
  virtual Tensor Forward(const Arguments& arguments, std::vector<Tensor>* notes) const = 0;
  // Returns the parameters' gradient if they require one, and fills in `input_gradient` if that is
  // defined.
  virtual Tensor Backward(const Arguments& arguments, const std::vector<Tensor>& notes,
                          const Tensor& output_gradient, const Tensor& input_gradient) const = 0;
};

}  // namespace troupe
