// Takes the place of learner/cuda where LibTorch has only the CPU.
#include "learner/tensors/devices.h"

namespace troupe {

absl::StatusOr<std::unique_ptr<Compute>> OpenCuda(const v1::Config& /*config*/) {
  return absl::UnimplementedError(
      "this learner was built without CUDA; run it on a host with a GPU and TROUPE_TORCH=cuda");
}

}  // namespace troupe
