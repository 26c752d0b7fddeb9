// Where and how an update is computed. All that differs between devices is here and in network.cc.
#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "learner/tensors/torch.h"
#include "learner/thread_pool.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// Thread-safe.
class Compute {
 public:
  // Fails if the configuration asks for a GPU that is not there.
  static absl::StatusOr<std::unique_ptr<Compute>> Open(const v1::Config& config);

  Compute(at::Device device, at::ScalarType precision, int threads);

  at::Device device() const { return device_; }
  // Of matrix products. Everything else is float32.
  at::ScalarType precision() const { return precision_; }
  std::string Describe() const;

  // Pinned, for a GPU.
  std::pmr::memory_resource* host_memory() const;

  // Calls `copies`, whose uploads then overlap any update in progress, and waits until they are
  // done.
  void Uploading(absl::FunctionRef<void()> copies) const;

  // Runs independent tasks: side by side on a CPU, where each tensor operation keeps to one thread.
  void ParallelFor(int count, absl::FunctionRef<void(int)> task) const;

  // How many shards to split `rows` into for ParallelFor, when they are this `share` of all the
  // work that is going on side by side.
  int Shards(int64_t rows, double share) const;
  // Calls chunk(first, count) for one shard's rows, in pieces whose activations stay in cache.
  void ForEachChunk(int64_t rows, int shard, int shards,
                    absl::FunctionRef<void(int64_t, int64_t)> chunk) const;

 private:
  at::Device device_;
  at::ScalarType precision_;
  std::unique_ptr<std::pmr::memory_resource> pinned_;
  mutable ThreadPool pool_;
};

// Runs `work`, and turns LibTorch's exceptions into a status.
absl::Status CatchTorchErrors(absl::FunctionRef<absl::Status()> work);

}  // namespace troupe
