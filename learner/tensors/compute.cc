#include "learner/tensors/compute.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <utility>

#include "absl/strings/match.h"
#include "core/log.h"
#include "core/status.h"

#include "learner/tensors/devices.h"

namespace troupe {
namespace {

// Below this many rows, LibTorch's cost per operation outweighs another thread's help.
constexpr int64_t kLeastShardRows = 256;

}  // namespace

absl::StatusOr<std::unique_ptr<Compute>> Compute::Open(const v1::Config& config) {
  if (config.device() == v1::DEVICE_CPU) return OpenCpu(config);
  absl::StatusOr<std::unique_ptr<Compute>> gpu = OpenCuda(config);
  if (gpu.ok()) return gpu;
  if (config.device() == v1::DEVICE_CUDA) {
    return absl::FailedPreconditionError(
        absl::StrCat("device is cuda, but ", gpu.status().message(), "; or set device to cpu"));
  }
  // Whoever built for a GPU expected one.
  if (!absl::IsUnimplemented(gpu.status())) LogWarning("using the CPU: ", gpu.status().message());
  return OpenCpu(config);
}

Compute::Compute(const v1::Config& config, Traits traits)
    : device_(traits.device),
      precision_(config.precision() == v1::PRECISION_BFLOAT16 ? at::kBFloat16 : at::kFloat),
      name_(std::move(traits.name)),
      threads_(traits.threads),
      chunk_rows_(traits.chunk_rows) {
  at::set_num_threads(1);
}

std::string Compute::Describe() const {
  return absl::StrCat(name_, " in ", precision_ == at::kFloat ? "float32" : "bfloat16");
}

int Compute::Shards(int64_t rows, double share) const {
  const auto threads = static_cast<int64_t>(std::ceil(share * threads_));
  return static_cast<int>(std::max<int64_t>(1, std::min(rows / kLeastShardRows, threads)));
}

void Compute::ForEachChunk(int64_t rows, int64_t heft, int shard, int shards,
                           absl::FunctionRef<void(int64_t, int64_t)> chunk) const {
  // Each chunk costs a few passes over the weights, so wide rows leave the cache before they go
  // singly.
  constexpr int64_t kLeastRows = 96;
  constexpr int64_t kMostHeft = int64_t{1} << 16;
  const int64_t most =
      std::max(chunk_rows_ / heft, std::clamp<int64_t>(kMostHeft / heft, 1, kLeastRows));
  const int64_t per_shard = (rows + shards * most - 1) / (shards * most);
  const auto start = [&](int64_t index) { return rows * index / (shards * per_shard); };
  for (int64_t index = shard * per_shard; index < (shard + 1) * per_shard; ++index) {
    if (const int64_t count = start(index + 1) - start(index); count > 0)
      chunk(start(index), count);
  }
}

MadeAlgorithm MakeOnDevice(const RunPlan& plan,
                           absl::FunctionRef<MadeAlgorithm(std::unique_ptr<Compute>)> make) {
  std::unique_ptr<Algorithm> algorithm;
  TROUPE_RETURN_IF_ERROR(CatchTorchErrors([&]() -> absl::Status {
    TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Compute> compute, Compute::Open(plan.config));
    TROUPE_ASSIGN_OR_RETURN(algorithm, make(std::move(compute)));
    return absl::OkStatus();
  }));
  return algorithm;
}

absl::Status CatchTorchErrors(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const c10::OutOfMemoryError&) {
    return OutOfMemory("GPU");
  } catch (const std::bad_alloc&) {
    return OutOfMemory("host");
  } catch (const c10::Error& error) {
    // Only LibTorch's own GPU allocator has an exception for it. CUDA and cuBLAS allocate too.
    if (absl::StrContains(error.msg(), "CUDA error: out of memory") ||
        absl::StrContains(error.msg(), "CUBLAS_STATUS_ALLOC_FAILED")) {
      return OutOfMemory("GPU");
    }
    if (absl::StrContains(error.msg(), "can't allocate memory")) return OutOfMemory("host");
    return absl::InternalError(absl::StrCat("LibTorch: ", error.what_without_backtrace()));
  }
}

}  // namespace troupe
