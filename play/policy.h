// A policy that is ready to act, and who sits where.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/spaces.h"
#include "hwy/aligned_allocator.h"
#include "nn/dense.h"
#include "nn/weights.h"

namespace troupe {

// Immutable, so any number of rollouts can share it.
class Policy {
 public:
  explicit Policy(PolicyWeights weights);

  const PolicyWeights& weights() const { return weights_; }
  // Of a Gaussian head: one for each dimension.
  absl::Span<const float> log_stds() const;

  // Fails unless the policy's inputs and outputs suit `group`.
  absl::Status CheckFits(const AgentGroup& group) const;

  // `outputs` is [outputs][output_stride].
  void Forward(const DenseInput& input, float* outputs, int64_t output_stride) const {
    layers_.Forward(packed_.data(), input, outputs, output_stride, /*tape=*/nullptr);
  }

 private:
  PolicyWeights weights_;
  DenseStack layers_;
  hwy::AlignedVector<float> packed_;
};

struct Seat {
  std::shared_ptr<const Policy> policy;
  int agent_id = 0;  // which of the policy's agents it plays as
};

// A seat for each of the environment's agents.
using LineUp = std::vector<Seat>;

// Seats each agent at the policy that was trained as it.
absl::StatusOr<LineUp> SeatByName(const EnvSpec& spec, std::vector<PolicyWeights> policies);

}  // namespace troupe
