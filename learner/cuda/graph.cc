#include "learner/cuda/graph.h"

#include <c10/cuda/CUDAGuard.h>

#include <exception>
#include <utility>

namespace troupe {

Compute::Routine GraphRecorder::Record(const Compute::Routine& routine) {
  auto graph = std::make_unique<at::cuda::CUDAGraph>(/*keep_graph=*/true);
  const c10::cuda::CUDAStreamGuard guard(stream_);
  // Relaxed, because the uploading thread goes on, and kernels may be loaded on the way.
  graph->capture_begin(memory_, cudaStreamCaptureModeRelaxed);
  Tensor result;
  std::exception_ptr error;
  try {
    result = routine();
  } catch (...) {
    error = std::current_exception();
  }
  graph->capture_end();
  latest_ = std::move(graph);
  if (error) std::rethrow_exception(error);
  return [executable = Instantiate(latest_->raw_cuda_graph()), result] {
    C10_CUDA_CHECK(cudaGraphLaunch(executable.get(), c10::cuda::getCurrentCUDAStream()));
    return result;
  };
}

// From round to round only addresses, sizes and rates change, and patching those into a graph that
// is no longer in use is much quicker than making another.
GraphRecorder::Executable GraphRecorder::Instantiate(cudaGraph_t graph) {
  for (const Executable& old : executables_) {
    if (old.use_count() > 1) continue;
    cudaGraphExecUpdateResultInfo why_not;
    if (cudaGraphExecUpdate(old.get(), graph, &why_not) == cudaSuccess) return old;
    cudaGetLastError();  // clears it
  }
  constexpr size_t kMostKept = 16;
  if (executables_.size() == kMostKept) executables_.erase(executables_.begin());
  cudaGraphExec_t executable = nullptr;
  C10_CUDA_CHECK(cudaGraphInstantiate(&executable, graph));
  return executables_.emplace_back(executable, cudaGraphExecDestroy);
}

}  // namespace troupe
