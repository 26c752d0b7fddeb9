// The unit in which the learners that replay count rewards.
#pragma once

#include "learner/tensors/device_batch.h"
#include "learner/tensors/normalizer.h"

namespace troupe {

// The running root mean square. Rewards are not centred, which would change what an early end is
// worth.
class RewardScale {
 public:
  explicit RewardScale(at::Device device)
      : moments_(1, device, /*least_variance=*/0), greatest_(at::zeros({1, 1}, device)) {}

  void Observe(const LinkTensors& links, int64_t gradient_steps) {
    const Tensor closed = links.closed.view({1, -1});
    moments_.Update(WeightedMoments(links.reward.view({1, -1}), closed), closed, gradient_steps);
    greatest_.clamp_min_(links.reward.abs().amax());
  }

  // 1 until a reward has been observed. Where rewards are rare, the first would be huge in that
  // unit. So none is left above 10.
  Tensor Unit() const {
    const Tensor unit = at::hypot(moments_.mean(), moments_.Deviation()).clamp_min_(greatest_ / 10);
    return at::where(greatest_ > 0, unit, 1).squeeze();
  }

  void Register(State& state) const {
    moments_.Register("rewards", state);
    state["rewards/greatest"] = greatest_;
  }

 private:
  Normalizer moments_;
  Tensor greatest_;
};

}  // namespace troupe
