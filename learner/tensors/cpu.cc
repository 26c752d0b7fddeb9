#include <ATen/Parallel.h>

#include "absl/strings/str_cat.h"
#include "learner/tensors/devices.h"
#include "learner/thread_pool.h"

namespace troupe {
namespace {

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
