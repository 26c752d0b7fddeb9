#include "learner/ppo/ppo.h"

#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "core/status.h"
#include "learner/ppo/alignment.h"
#include "learner/ppo/counterfactual.h"
#include "learner/ppo/critic.h"
#include "learner/ppo/ppo_policy.h"
#include "learner/schedule.h"
#include "play/architecture.h"

namespace troupe {
namespace {

class Ppo : public Algorithm {
 public:
  Ppo(const RunPlan& plan, Extensions extensions, std::unique_ptr<Compute> compute)
      : plan_(plan),
        local_critics_(ViewOfCritics(plan).own_observation),
        extensions_(std::move(extensions)),
        compute_(std::move(compute)) {
    RandomStream random(plan.config.seed(), RandomUse::kWeights);
    const auto next = [&] { return RandomStream(random.Bits()); };
    for (const PolicySpec& policy : plan.policies) {
      policies_.emplace_back(plan, policy, extensions_, *compute_, next()).Register(state_);
      if (local_critics_) critics_.emplace_back(plan, &policy, nullptr, *compute_, next());
    }
    if (!local_critics_)
      critics_.emplace_back(plan, nullptr, extensions_.critic, *compute_, next());
    for (const Critic& critic : critics_) critic.Register(state_);
    if (plan.config.algorithm().advantage() == v1::ADVANTAGE_ALIGNED)
      alignment_.emplace(plan.config.algorithm());
    if (plan.config.algorithm().advantage() != v1::ADVANTAGE_COUNTERFACTUAL) return;
    for (const PolicySpec& policy : plan.policies)
      counterfactuals_.emplace_back(plan, policy, *compute_, next()).Register(state_);
  }

  std::string device() const override { return compute_->Describe(); }
  std::pmr::memory_resource* batch_memory() override { return compute_->host_memory(); }

  absl::StatusOr<Update> Prepare(const Batch& batch, int64_t round) override {
    Lessons lessons{.progress = plan_.ShareDone(round)};
    RandomStream random = RandomStream(plan_.config.seed(), RandomUse::kMinibatches).Fork(round);
    TROUPE_RETURN_IF_ERROR(CatchTorchErrors([&] {
      compute_->Uploading([&] {
        const DeviceBatch tensors(plan_, batch, compute_->device());
        lessons.probes = at::tensor(batch.probes, at::kInt).to(compute_->device());
        for (const PpoPolicy& policy : policies_) {
          lessons.policies.push_back(policy.Prepare(batch, tensors, RandomStream(random.Bits())));
        }
        for (const Critic& critic : critics_) {
          lessons.critics.push_back(critic.Prepare(batch, tensors, RandomStream(random.Bits())));
        }
        for (const CounterfactualCritic& critic : counterfactuals_) {
          lessons.counterfactuals.push_back(
              critic.Prepare(batch, tensors, RandomStream(random.Bits())));
        }
        if (alignment_) lessons.alignment = Alignment::Prepare(batch, tensors.links);
      });
      return absl::OkStatus();
    }));
    return [this, lessons = std::move(lessons)]() -> absl::StatusOr<std::vector<Measurement>> {
      std::vector<float> numbers;
      TROUPE_RETURN_IF_ERROR(CatchTorchErrors([&]() -> absl::Status {
        TROUPE_ASSIGN_OR_RETURN(numbers, DownloadIfFinite(Learn(lessons), state_));
        return absl::OkStatus();
      }));
      TakeCriticErrors(numbers, lessons.probes.numel());
      return Label(numbers);
    };
  }

  std::vector<PolicyWeights> Policies() const override {
    std::vector<PolicyWeights> weights;
    weights.reserve(policies_.size());
    for (const PpoPolicy& policy : policies_) weights.push_back(policy.Weights());
    return weights;
  }

  Arrays Save() const override { return SaveState(state_); }
  absl::Status Load(const Arrays& state) override { return LoadState(state, state_); }

 private:
  struct Lessons {
    double progress = 0;
    Tensor probes;
    std::vector<PpoPolicy::Lesson> policies;
    std::vector<Critic::Lesson> critics;
    std::vector<CounterfactualCritic::Lesson> counterfactuals;
    Alignment::Lesson alignment;
  };

  // GAE's, for a policy: [row][agent id].
  Tensor Estimates(size_t policy, const std::vector<Critic::Appraisal>& appraisals) const {
    return local_critics_ ? appraisals[policy].advantages
                          : SelectAgents(appraisals[0].advantages, plan_.policies[policy].agents);
  }

  // For each policy. They are standardised first and not again, so beta has no unit.
  std::vector<Tensor> Align(Alignment& alignment, const Lessons& lessons,
                            const std::vector<Critic::Appraisal>& appraisals) const {
    std::vector<Tensor> by_agent(plan_.env.agent_count());
    for (size_t p = 0; p < policies_.size(); ++p) {
      const Tensor own = policies_[p].Standardize(lessons.policies[p], Estimates(p, appraisals));
      for (int id = 0; const int agent : plan_.policies[p].agents)
        by_agent[agent] = own.select(1, id++);
    }
    const Tensor aligned = alignment.Align(lessons.alignment, at::stack(by_agent, 1));
    std::vector<Tensor> by_policy;
    by_policy.reserve(policies_.size());
    for (const PolicySpec& policy : plan_.policies)
      by_policy.push_back(SelectAgents(aligned, policy.agents));
    return by_policy;
  }

  // Returns each policy's statistics, each critic's of either kind, and then the errors at the
  // probes. Never waits for the device.
  std::vector<Tensor> Learn(const Lessons& lessons) {
    std::vector<Critic::Appraisal> appraisals(critics_.size());
    compute_->ParallelFor(static_cast<int>(critics_.size()),
                          [&](int c) { appraisals[c] = critics_[c].Appraise(lessons.critics[c]); });

    const v1::AlgorithmConfig& config = plan_.config.algorithm();
    const double decay = Remaining(config.learning_rate_schedule(), lessons.progress);
    const double policy_rate = decay * config.learning_rate();
    const double critic_rate = decay * CriticLearningRate(config);
    const double entropy_weight =
        Stirred(config.entropy_weight() * Remaining(config.entropy_schedule(), lessons.progress),
                plan_.config.monitor().response().entropy_weight(), stir());

    std::vector<Tensor> errors(critics_.size());
    for (size_t c = 0; c < errors.size(); ++c)
      errors[c] = appraisals[c].advantages.index_select(0, lessons.probes);

    const std::vector<Tensor> aligned =
        alignment_ ? Align(*alignment_, lessons, appraisals) : std::vector<Tensor>();

    // Once GAE's advantages are fixed, only a policy and its counterfactual critic go in order.
    std::vector<int64_t> work;
    work.reserve(policies_.size() + critics_.size());
    for (size_t p = 0; p < policies_.size(); ++p) {
      work.push_back(policies_[p].Work(lessons.policies[p]));
    }
    for (size_t c = 0; c < critics_.size(); ++c) {
      work.push_back(critics_[c].Work(lessons.critics[c]));
    }
    const double all_work = std::accumulate(work.begin(), work.end(), 1.0);
    std::vector<Tensor> statistics(work.size() + counterfactuals_.size());
    compute_->ParallelFor(static_cast<int>(work.size()), [&](int n) {
      const double share = static_cast<double>(work[n]) / all_work;
      if (const int64_t c = n - std::ssize(policies_); c >= 0) {
        statistics[n] = critics_[c].Learn(lessons.critics[c], appraisals[c], critic_rate, share);
        return;
      }
      Tensor advantages = alignment_ ? aligned[n] : Estimates(n, appraisals);
      if (!counterfactuals_.empty()) {
        CounterfactualCritic& critic = counterfactuals_[n];
        statistics[work.size() + n] =
            critic.Learn(lessons.counterfactuals[n], advantages, critic_rate, share);
        advantages = critic.Advantages(lessons.counterfactuals[n], advantages,
                                       policies_[n].Probabilities(lessons.policies[n]));
      }
      if (!alignment_) advantages = policies_[n].Standardize(lessons.policies[n], advantages);
      statistics[n] =
          policies_[n].Learn(lessons.policies[n], advantages, policy_rate, entropy_weight, share);
    });
    statistics.push_back(Join(errors, 1).abs().amax(1));
    return statistics;
  }

  absl::StatusOr<std::vector<Measurement>> Label(const std::vector<float>& statistics) const {
    std::vector<Measurement> measurements;
    const auto add = [&](const auto& network) {
      for (const Quantity& quantity : network.quantities()) {
        measurements.push_back({quantity, network.name()});
      }
    };
    for (const PpoPolicy& policy : policies_) add(policy);
    for (const Critic& critic : critics_) add(critic);
    for (const CounterfactualCritic& critic : counterfactuals_) add(critic);
    if (measurements.size() != statistics.size())
      return InvalidArgument("an extension must give one statistic for each of its quantities");
    for (size_t i = 0; i < statistics.size(); ++i) measurements[i].value = statistics[i];
    return measurements;
  }

  const RunPlan& plan_;
  bool local_critics_;  // one for each policy
  Extensions extensions_;
  std::unique_ptr<Compute> compute_;
  std::vector<PpoPolicy> policies_;
  std::vector<Critic> critics_;
  std::vector<CounterfactualCritic> counterfactuals_;  // one for each policy, or none
  std::optional<Alignment> alignment_;
  State state_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Algorithm>> MakePpo(const RunPlan& plan) {
  return MakeOnDevice(plan, [&](std::unique_ptr<Compute> compute) -> MadeAlgorithm {
    TROUPE_ASSIGN_OR_RETURN(Extensions extensions, Extensions::Make(plan));
    return std::make_unique<Ppo>(plan, std::move(extensions), std::move(compute));
  });
}

}  // namespace troupe
