// What the learner asks of a learning algorithm. LibTorch stays on the far side of this header.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/safetensors.h"
#include "learner/transitions.h"
#include "nn/weights.h"
#include "play/run_plan.h"

namespace troupe {

struct Quantity {
  std::string_view name;  // as in metrics.csv and, after "troupe_learner_", in Prometheus
  std::string_view help;
};

// Those that several algorithms measure.
inline constexpr Quantity kPolicyLoss = {"policy_loss",
                                         "The policy's loss per sample, at the end of an update."};
inline constexpr Quantity kValueLoss = {
    "value_loss", "The loss of the values per sample, at the end of an update."};
inline constexpr Quantity kPolicyGradientNorm = {"policy_gradient_norm",
                                                 "Norm of the policy's gradient before clipping."};
inline constexpr Quantity kCriticGradientNorm = {"critic_gradient_norm",
                                                 "Norm of the critic's gradient before clipping."};

struct Measurement {
  Quantity quantity;
  std::string network;  // the policy or critic that it is about
  double value = 0;     // NaN if the network had nothing to learn from
};

// Not thread-safe, except as Prepare says. After an error its state is not to be saved.
class Algorithm {
 public:
  using Update = std::function<absl::StatusOr<std::vector<Measurement>>()>;

  Algorithm() = default;
  Algorithm(const Algorithm&) = delete;
  Algorithm& operator=(const Algorithm&) = delete;
  virtual ~Algorithm() = default;

  // Such as "cpu with 2 threads".
  virtual std::string device() const = 0;
  // Where batches should be kept, to reach the device quickly.
  virtual std::pmr::memory_resource* batch_memory() = 0;

  // Does the part of learning from `batch` that needs no weights, such as uploading it, and returns
  // the rest. May run while the previous update does. `batch` must outlive the update, which gives
  // the same measurements every time and fails rather than leave a number that is not finite.
  virtual absl::StatusOr<Update> Prepare(const Batch& batch, int64_t round) = 0;

  // In the order of the plan's policies.
  virtual std::vector<PolicyWeights> Policies() const = 0;

  // Lets `prepare` give a new run other first weights.
  virtual absl::Status Initialize(absl::FunctionRef<absl::Status(Algorithm&)> prepare) {
    return prepare(*this);
  }

  // Everything that later updates depend on, on any device.
  virtual Arrays Save() const = 0;
  virtual absl::Status Load(const Arrays& state) = 0;

  // Apart from a replay, which is too large for every checkpoint. These do nothing without one.
  virtual absl::Status SaveReplay(const Path& /*path*/, int64_t /*rounds*/) {
    return absl::OkStatus();
  }
  // After a failure the replay is empty, and training can go on.
  virtual absl::Status LoadReplay(const Path& /*path*/, int64_t /*rounds*/) {
    return absl::OkStatus();
  }
  virtual void DropReplay() {}

  // How much of monitor.response's exploration the next updates have, from 0 to 1.
  void set_stir(double stir) { stir_ = stir; }
  // At each of the last batch's probes, before it was learnt from: the greatest of any value, in
  // the rewards' unit.
  const std::vector<float>& critic_errors() const { return critic_errors_; }

 protected:
  double stir() const { return stir_; }
  // Moves the last `count` of an update's numbers to critic_errors().
  void TakeCriticErrors(std::vector<float>& numbers, int64_t count) {
    critic_errors_.assign(numbers.end() - count, numbers.end());
    numbers.resize(numbers.size() - count);
  }

 private:
  double stir_ = 0;
  std::vector<float> critic_errors_;
};

// `where` is "GPU" or "host".
inline absl::Status OutOfMemory(std::string_view where) {
  return absl::FailedPreconditionError(
      absl::StrCat("the learner ran out of ", where,
                   " memory; lower rollout.envs, rollout.length or model.hidden, or raise "
                   "algorithm.minibatches; with a replay, lower algorithm.replay.megabytes or "
                   "algorithm.batch_size"));
}

// The one that the plan names. `plan` must outlive it.
absl::StatusOr<std::unique_ptr<Algorithm>> MakeAlgorithm(const RunPlan& plan);

}  // namespace troupe
