#include "learner/tensors/compute.h"

#include <ATen/Parallel.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <new>

#include "core/process.h"
#include "core/status.h"

namespace troupe {
namespace {

// Below this many rows, LibTorch's cost per operation outweighs another thread's help.
constexpr int64_t kLeastShardRows = 256;
constexpr int64_t kMostChunkRows = 8192;

// Page-locked memory, which a GPU can read while the host does other things.
class PinnedMemory : public std::pmr::memory_resource {
  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    const Tensor block = at::empty({std::max<int64_t>(static_cast<int64_t>(bytes), 1)},
                                   at::TensorOptions(at::kByte).pinned_memory(true));
    const std::scoped_lock lock(mutex_);
    return blocks_.emplace(block.data_ptr(), block).first->first;
  }

  void do_deallocate(void* pointer, size_t /*bytes*/, size_t /*alignment*/) override {
    const std::scoped_lock lock(mutex_);
    blocks_.erase(pointer);
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::mutex mutex_;
  std::map<void*, Tensor> blocks_;  // guarded by mutex_
};

absl::Status OutOfMemory(std::string_view where) {
  return absl::FailedPreconditionError(
      absl::StrCat("the learner ran out of ", where,
                   " memory; lower rollout.envs, rollout.length or model.hidden, or raise "
                   "algorithm.minibatches"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Compute>> Compute::Open(const v1::Config& config) {
  const bool gpu = config.device() != v1::DEVICE_CPU && at::hasCUDA();
  if (config.device() == v1::DEVICE_CUDA && !gpu) {
    return absl::FailedPreconditionError(
        absl::StrCat("device is cuda, but ",
                     at::detail::getCUDAHooks().isBuilt()
                         ? "no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES"
                         : "this learner was built with a LibTorch that has no CUDA",
                     "; set device to cpu or auto"));
  }
  const int threads = config.learner().threads() > 0 ? config.learner().threads() : AvailableCpus();
  return std::make_unique<Compute>(
      gpu ? at::Device(at::kCUDA, 0) : at::Device(at::kCPU),
      config.precision() == v1::PRECISION_BFLOAT16 ? at::kBFloat16 : at::kFloat, gpu ? 1 : threads);
}

Compute::Compute(at::Device device, at::ScalarType precision, int threads)
    : device_(device), precision_(precision), pool_(threads) {
  at::set_num_threads(1);
  if (device.is_cuda()) pinned_ = std::make_unique<PinnedMemory>();
}

std::string Compute::Describe() const {
  const int threads = pool_.threads();
  return absl::StrCat(device_.str(),
                      device_.is_cpu()
                          ? absl::StrCat(" with ", threads, threads == 1 ? " thread" : " threads")
                          : "",
                      " in ", precision_ == at::kFloat ? "float32" : "bfloat16");
}

std::pmr::memory_resource* Compute::host_memory() const {
  return pinned_ ? pinned_.get() : std::pmr::get_default_resource();
}

void Compute::Uploading(absl::FunctionRef<void()> copies) const {
  at::internal::lazy_init_num_threads();
  if (!device_.is_cuda()) {
    copies();
    return;
  }
  // Always the same stream, because LibTorch keeps a separate cache of memory for each.
  static const c10::Stream stream =
      c10::impl::VirtualGuardImpl(device_.type()).getNewStream(device_);
  const c10::StreamGuard guard(stream);
  copies();
  stream.synchronize();
}

void Compute::ParallelFor(int count, absl::FunctionRef<void(int)> task) const {
  pool_.ParallelFor(count, [&](int index) {
    at::internal::lazy_init_num_threads();
    task(index);
  });
}

int Compute::Shards(int64_t rows, double share) const {
  const auto threads = static_cast<int64_t>(std::ceil(share * pool_.threads()));
  return static_cast<int>(std::max<int64_t>(1, std::min(rows / kLeastShardRows, threads)));
}

void Compute::ForEachChunk(int64_t rows, int shard, int shards,
                           absl::FunctionRef<void(int64_t, int64_t)> chunk) const {
  const int64_t most = device_.is_cpu() ? kMostChunkRows : rows;
  const int64_t per_shard = (rows + shards * most - 1) / (shards * most);
  const auto start = [&](int64_t index) { return rows * index / (shards * per_shard); };
  for (int64_t index = shard * per_shard; index < (shard + 1) * per_shard; ++index) {
    chunk(start(index), start(index + 1) - start(index));
  }
}

absl::Status CatchTorchErrors(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const c10::OutOfMemoryError&) {
    return OutOfMemory("GPU");
  } catch (const std::bad_alloc&) {
    return OutOfMemory("host");
  } catch (const c10::Error& error) {
    if (error.msg().find("can't allocate memory") != std::string::npos) return OutOfMemory("host");
    return absl::InternalError(absl::StrCat("LibTorch: ", error.what_without_backtrace()));
  }
}

}  // namespace troupe
