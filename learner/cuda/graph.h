// Records tensor operations as CUDA graphs, and replays them.
#pragma once

#include <ATen/cuda/CUDAGraph.h>

#include <memory>
#include <vector>

#include "learner/tensors/compute.h"

namespace troupe {

// Its graphs share their memory, so they must all be replayed on one stream. Not thread-safe.
class GraphRecorder {
 public:
  // As Compute::Record.
  Compute::Routine Record(const Compute::Routine& routine);

 private:
  using Executable = std::shared_ptr<CUgraphExec_st>;

  Executable Instantiate(cudaGraph_t graph);

  // cuBLAS keeps scratch memory for each stream. With this one, graphs share none with other work.
  c10::cuda::CUDAStream stream_ = c10::cuda::getStreamFromPool();
  at::cuda::MempoolId_t memory_ = at::cuda::graph_pool_handle();
  std::unique_ptr<at::cuda::CUDAGraph> latest_;  // keeps that memory reserved
  std::vector<Executable> executables_;
};

}  // namespace troupe
