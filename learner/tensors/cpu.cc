#include <ATen/Parallel.h>

#include "absl/strings/str_cat.h"
#include "learner/tensors/devices.h"
#include "learner/thread_pool.h"
#include "nn/dense.h"

namespace troupe {
namespace {

class CpuDense : public FusedDense {
 public:
  explicit CpuDense(const DenseShape& shape) : kernel_(shape) {}

  bool gives_input_gradient() const override { return true; }

  Tensor Forward(const Arguments& arguments, std::vector<Tensor>* notes) const override {
    const DenseInput input = Input(arguments);
    const Tensor packed = at::empty({kernel_.packed_size()});
    kernel_.Pack(arguments.parameters.const_data_ptr<float>(), packed.data_ptr<float>());
    if (notes != nullptr) *notes = {packed, at::empty({kernel_.tape_size(input.rows)})};
    Tensor outputs = arguments.by_row ? at::empty({input.rows, kernel_.outputs()})
                                      : at::empty({kernel_.outputs(), input.rows});
    kernel_.Forward(packed.const_data_ptr<float>(), input,
                    Lay(arguments, outputs.data_ptr<float>()),
                    notes != nullptr ? notes->back().data_ptr<float>() : nullptr);
    return outputs;
  }

  Tensor Backward(const Arguments& arguments, const std::vector<Tensor>& notes,
                  const Tensor& output_gradient, const Tensor& input_gradient) const override {
    Tensor gradient =
        arguments.parameters.requires_grad() ? at::zeros_like(arguments.parameters) : Tensor();
    kernel_.Backward(notes[0].const_data_ptr<float>(), Input(arguments),
                     notes[1].const_data_ptr<float>(),
                     Lay(arguments, output_gradient.const_data_ptr<float>()),
                     gradient.defined() ? gradient.data_ptr<float>() : nullptr,
                     input_gradient.defined() ? input_gradient.data_ptr<float>() : nullptr);
    return gradient;
  }

 private:
  static DenseInput Input(const Arguments& arguments) {
    return {arguments.table.const_data_ptr<float>(), arguments.rows(), arguments.selection()};
  }

  template <typename Number>
  Strided<Number> Lay(const Arguments& arguments, Number* outputs) const {
    return arguments.by_row ? Strided<Number>::Rows(outputs, kernel_.outputs())
                            : Strided<Number>::Columns(outputs, arguments.rows());
  }

  DenseStack kernel_;
};

// Tasks have a thread each, and every tensor operation keeps to its caller's.
class Cpu : public Compute {
 public:
  Cpu(const v1::Config& config, int threads)
      : Compute(config,
                {.device = at::kCPU,
                 .name = absl::StrCat("cpu with ", threads, threads == 1 ? " thread" : " threads"),
                 .threads = threads,
                 .chunk_rows = 8192}),  // their activations stay in cache
        pool_(threads) {}

  std::pmr::memory_resource* host_memory() const override {
    return std::pmr::get_default_resource();
  }

  std::shared_ptr<const FusedDense> Fuse(const DenseShape& shape, bool /*last*/) const override {
    return precision() == at::kFloat ? std::make_shared<CpuDense>(shape) : nullptr;
  }

  void Uploading(absl::FunctionRef<void()> copies) const override {
    at::internal::lazy_init_num_threads();
    copies();
  }

  void ParallelFor(int count, absl::FunctionRef<void(int)> task) const override {
    pool_.ParallelFor(count, [&](int index) {
      at::internal::lazy_init_num_threads();
      task(index);
    });
  }

  Routine Record(Routine routine) const override { return routine; }

 private:
  mutable ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Compute> OpenCpu(const v1::Config& config) {
  return std::make_unique<Cpu>(config, LearnerThreads(config.learner()));
}

}  // namespace troupe
