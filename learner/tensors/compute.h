// Where and how an update is computed. All that differs between devices is behind this interface.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "learner/algorithm.h"
#include "learner/tensors/fused_dense.h"
#include "learner/tensors/torch.h"
#include "nn/network.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// One thread may be uploading while another updates.
class Compute {
 public:
  using Routine = std::function<Tensor()>;

  // Fails if the configuration asks for a GPU that is not there.
  static absl::StatusOr<std::unique_ptr<Compute>> Open(const v1::Config& config);

  Compute(const Compute&) = delete;
  Compute& operator=(const Compute&) = delete;
  virtual ~Compute() = default;

  at::Device device() const { return device_; }
  // Of matrix products. Everything else is float32.
  at::ScalarType precision() const { return precision_; }
  // Such as "cpu with 2 threads in float32".
  std::string Describe() const;

  // Pinned, for a GPU.
  virtual std::pmr::memory_resource* host_memory() const = 0;

  // The device's own kernel for such layers, or null if LibTorch's operations must do. Unless they
  // are a network's `last`, it must give outputs by row, and the gradient of its inputs.
  virtual std::shared_ptr<const FusedDense> Fuse(const DenseShape& shape, bool last) const = 0;

  // Calls `copies`, whose uploads then overlap any update in progress, and waits until they are
  // done.
  virtual void Uploading(absl::FunctionRef<void()> copies) const = 0;

  // Runs independent tasks side by side: on threads of a CPU, or on streams of a GPU. A task must
  // not free a tensor that another one reads.
  virtual void ParallelFor(int count, absl::FunctionRef<void(int)> task) const = 0;

  // Returns a routine with the same effect that is cheaper to call often. A GPU replays the tensor
  // operations as a graph, so they must be the same each time, draw no random numbers, and use
  // tensors that change only in place. A result is valid until the task that asked for it calls any
  // such routine again.
  virtual Routine Record(Routine routine) const = 0;

  // How many shards to split `rows` into for ParallelFor, when they are this `share` of all the
  // work that is going on side by side.
  int Shards(int64_t rows, double share) const;
  // Calls chunk(first, count) for one shard's rows, in pieces whose activations suit the device.
  // Each row takes the memory of `heft` ordinary ones.
  void ForEachChunk(int64_t rows, int64_t heft, int shard, int shards,
                    absl::FunctionRef<void(int64_t, int64_t)> chunk) const;

  // The results of chunk(first, count), in order, for all of `rows` on as many threads as they
  // merit.
  template <typename Result>
  std::vector<Result> MapChunks(int64_t rows, int64_t heft, double share,
                                absl::FunctionRef<Result(int64_t, int64_t)> chunk) const {
    std::vector<std::vector<Result>> shards(Shards(rows * heft, share));
    const auto count = static_cast<int>(shards.size());
    ParallelFor(count, [&](int shard) {
      ForEachChunk(rows, heft, shard, count, [&](int64_t first, int64_t size) {
        shards[shard].push_back(chunk(first, size));
      });
    });
    std::vector<Result> results;
    for (const std::vector<Result>& shard : shards)
      results.insert(results.end(), shard.begin(), shard.end());
    return results;
  }

 protected:
  struct Traits {
    at::Device device;
    std::string name;
    int threads;
    int64_t chunk_rows;
  };

  Compute(const v1::Config& config, Traits traits);

 private:
  at::Device device_;
  at::ScalarType precision_;
  std::string name_;
  int threads_;
  int64_t chunk_rows_;
};

// Runs `work`, and turns LibTorch's exceptions into a status.
absl::Status CatchTorchErrors(absl::FunctionRef<absl::Status()> work);

using MadeAlgorithm = absl::StatusOr<std::unique_ptr<Algorithm>>;

// Opens the plan's device, and gives it to `make`.
MadeAlgorithm MakeOnDevice(const RunPlan& plan,
                           absl::FunctionRef<MadeAlgorithm(std::unique_ptr<Compute>)> make);

}  // namespace troupe
