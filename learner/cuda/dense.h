// Compiles and launches dense_kernel.cu.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <optional>
#include <string>

#include "learner/tensors/fused_dense.h"
#include "nn/network.h"

namespace troupe {

// The kernels' source for one network on one GPU, and how to launch them.
struct DenseProgram {
  // None if the GPU has no tensor cores for float32, or the network does not fit its shared memory.
  static std::optional<DenseProgram> For(const DenseShape& shape, at::ScalarType precision,
                                         const cudaDeviceProp& gpu);

  // Takes about a second, and no GPU. Throws, as LibTorch does.
  std::string Compile() const;

  std::string source;
  int architecture;
  int outputs;
  int64_t weights;  // parameters that the layers use
  int threads;
  int shared_bytes;
  int most_blocks;  // that the GPU runs at once
};

// Compiles the program in the background, and loads it when it is first used. Networks of one shape
// share it, for the life of the process. Thread-safe.
std::shared_ptr<const FusedDense> CudaDenseFor(const DenseProgram& program);

}  // namespace troupe
