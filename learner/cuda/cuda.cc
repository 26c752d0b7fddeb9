#include <ATen/Parallel.h>
#include <ATen/cuda/CUDAEvent.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/core/AllocatorConfig.h>
#include <c10/core/AutogradState.h>
#include <c10/cuda/CUDAGuard.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include <mutex>
#include <new>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "learner/cuda/dense.h"
#include "learner/tensors/devices.h"

namespace troupe {
namespace {

using c10::cuda::CUDAStream;

// Page-locked memory, which a GPU can read while the host does other things. LibTorch's own would
// round each block up to a power of two, and never give one back.
class PinnedMemory : public std::pmr::memory_resource {
 public:
  // These calls may wait for the whole device, which would spoil a graph that is being recorded.
  explicit PinnedMemory(std::mutex& recording) : recording_(recording) {}

 private:
  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    const std::scoped_lock lock(recording_);
    void* block = nullptr;
    if (cudaMallocHost(&block, bytes) != cudaSuccess) throw std::bad_alloc();
    return block;
  }

  void do_deallocate(void* block, size_t /*bytes*/, size_t /*alignment*/) override {
    const std::scoped_lock lock(recording_);
    cudaFreeHost(block);
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::mutex& recording_;
};

// Makes the work that `later` is given from now on wait for all that `earlier` has been given.
void Order(const CUDAStream& earlier, const CUDAStream& later) {
  at::cuda::CUDAEvent event;
  event.record(earlier);
  event.block(later);
}

// Where one task of a ParallelFor runs.
struct Lane {
  CUDAStream stream = c10::cuda::getStreamFromPool();
  // cuBLAS keeps scratch memory for each stream. With this one, graphs share none with other work.
  CUDAStream recorder = c10::cuda::getStreamFromPool();
  // The lane's graphs run one at a time, and so can share memory. The latest keeps it reserved.
  at::cuda::MempoolId_t memory = at::cuda::graph_pool_handle();
  std::shared_ptr<at::cuda::CUDAGraph> latest;
};

// One thread queues all of an update's work, and never waits for it.
class Cuda : public Compute {
 public:
  Cuda(const v1::Config& config, const cudaDeviceProp& gpu)
      : Compute(config, {.device = at::Device(at::kCUDA, 0),
                         .name = absl::StrCat("cuda (", gpu.name, ")"),
                         .threads = 1,
                         .chunk_rows = 1 << 20}),
        gpu_(gpu) {}

  std::pmr::memory_resource* host_memory() const override { return &pinned_; }

  std::shared_ptr<const FusedDense> Fuse(const DenseShape& shape, bool last) const override {
    if (!last) return nullptr;
    const std::optional<DenseProgram> program = DenseProgram::For(shape, precision(), gpu_);
    return program ? CudaDenseFor(*program) : nullptr;
  }

  void Uploading(absl::FunctionRef<void()> copies) const override {
    at::internal::lazy_init_num_threads();
    const c10::cuda::CUDAStreamGuard guard(uploads_);
    copies();
    uploads_.synchronize();
  }

  void ParallelFor(int count, absl::FunctionRef<void(int)> task) const override {
    if (lane_ != nullptr) {
      for (int index = 0; index < count; ++index) task(index);
      return;
    }
    // Or else each backward pass would be handed to another thread, and waited for.
    c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
    const CUDAStream caller = c10::cuda::getCurrentCUDAStream();
    const absl::Span<Lane> lanes = absl::MakeSpan(lanes_).subspan(0, count);
    const absl::Cleanup leave = [this] { lane_ = nullptr; };
    for (const Lane& lane : lanes) Order(caller, lane.stream);
    for (int index = 0; index < count; ++index) {
      lane_ = &lanes[index % lanes.size()];
      const c10::cuda::CUDAStreamGuard guard(lane_->stream);
      task(index);
    }
    for (const Lane& lane : lanes) Order(lane.stream, caller);
  }

  Routine Record(Routine routine) const override {
    if (lane_ == nullptr) return routine;
    const auto graph = std::make_shared<at::cuda::CUDAGraph>();
    const std::scoped_lock lock(recording_);
    const c10::cuda::CUDAStreamGuard guard(lane_->recorder);
    // Relaxed, because the uploading thread goes on, and cuBLAS may set itself up on the way.
    graph->capture_begin(lane_->memory, cudaStreamCaptureModeRelaxed);
    Tensor result;
    std::exception_ptr error;
    try {
      result = routine();
    } catch (...) {
      error = std::current_exception();
    }
    graph->capture_end();
    lane_->latest = graph;
    if (error) std::rethrow_exception(error);
    return [graph, result] {
      graph->replay();
      return result;
    };
  }

 private:
  cudaDeviceProp gpu_;

  mutable std::mutex recording_;
  mutable PinnedMemory pinned_{recording_};
  // Always the same one, because LibTorch keeps a separate cache of memory for each stream.
  CUDAStream uploads_ = c10::cuda::getStreamFromPool();
  mutable std::array<Lane, 4> lanes_;
  mutable Lane* lane_ = nullptr;  // of the task in hand
};

}  // namespace

absl::StatusOr<std::unique_ptr<Compute>> OpenCuda(const v1::Config& config) {
  cudaDeviceProp properties{};
  cudaError_t error = cudaGetDeviceProperties(&properties, 0);
  // A thread that spun while it waited would take a core from the actors.
  if (error == cudaSuccess) error = cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  if (error != cudaSuccess) {
    return absl::FailedPreconditionError(
        absl::StrCat("no GPU can be used (", cudaGetErrorString(error),
                     "); check nvidia-smi and CUDA_VISIBLE_DEVICES"));
  }
  // Batches vary in size. With few sizes of block, the cache does not grow to hold one of each.
  if (std::getenv("PYTORCH_ALLOC_CONF") == nullptr) {
    c10::CachingAllocator::setAllocatorSettings("roundup_power2_divisions:4");
  }
  at::globalContext().lazyInitDevice(at::kCUDA);
  return std::make_unique<Cuda>(config, properties);
}

}  // namespace troupe
