#include "learner/off_policy/off_policy.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "learner/schedule.h"
#include "learner/tensors/value_error.h"
#include "play/architecture.h"

namespace troupe {
namespace {

constexpr Quantity kValueMean = {
    "value_mean", "The mean value of the actions drawn, in the unit of the normalised rewards."};
constexpr Quantity kExploration = {
    "exploration", "The chance of a random action, or the deviation of an action's noise."};
constexpr Quantity kReplaySteps = {"replay_steps", "Env steps in the replay."};

}  // namespace

OffPolicy::OffPolicy(const RunPlan& plan, std::unique_ptr<Compute> compute)
    : plan_(plan),
      compute_(std::move(compute)),
      initial_weights_(plan.config.seed(), RandomUse::kWeights),
      replay_(plan, *compute_),
      reward_scale_(compute_->device()) {
  reward_scale_.Register(state_);
  for (const PolicySpec& policy : plan.policies)
    policies_.push_back(Add(policy.name, &policy, PolicyShape(plan, policy), /*head_gain=*/0.01));
}

absl::StatusOr<Algorithm::Update> OffPolicy::Prepare(const Batch& batch, int64_t round) {
  std::shared_ptr<const DeviceBatch> tensors;
  TROUPE_RETURN_IF_ERROR(CatchTorchErrors([&] {
    compute_->Uploading(
        [&] { tensors = std::make_shared<DeviceBatch>(plan_, batch, compute_->device()); });
    return absl::OkStatus();
  }));
  return [this, &batch, tensors, round]() -> absl::StatusOr<std::vector<Measurement>> {
    std::vector<Measurement> measurements;
    TROUPE_RETURN_IF_ERROR(CatchTorchErrors([&]() -> absl::Status {
      TROUPE_ASSIGN_OR_RETURN(measurements, Learn(batch, *tensors, round));
      return absl::OkStatus();
    }));
    return measurements;
  };
}

std::vector<PolicyWeights> OffPolicy::Policies() const {
  std::vector<PolicyWeights> weights;
  weights.reserve(policies_.size());
  for (size_t p = 0; p < policies_.size(); ++p)
    weights.push_back(policies_[p]->trainee().AsPolicy(plan_, plan_.policies[p]));
  return weights;
}

absl::Status OffPolicy::SaveReplay(const Path& path, int64_t rounds) {
  return CatchTorchErrors([&] { return replay_.Save(path, rounds); });
}

absl::Status OffPolicy::LoadReplay(const Path& path, int64_t rounds) {
  return CatchTorchErrors([&] { return replay_.Load(path, rounds); });
}

Tracked* OffPolicy::AddCritic(std::string name, const NetworkShape& shape, double head_gain) {
  return Add(std::move(name), nullptr, shape, head_gain);
}

Objective OffPolicy::TemporalDifference(const Tensor& values, const Tensor& targets,
                                        const Tensor& present, const Experience& experience,
                                        bool measure) const {
  const Tensor losses = ValueError(values, targets, config());
  Objective objective{(losses * (present * experience.weight).div_(values.size(1))).sum()};
  const at::NoGradGuard constant;
  if (experience.worst_errors.defined())
    experience.NoteErrors((values - targets).abs_().mul_(present));
  if (measure) {
    const Tensor count = present.sum();
    objective.statistics = {(losses * present).sum(), count, (values * present).sum(), count};
  }
  return objective;
}

void OffPolicy::ExpectTemporalDifference(const std::string& network, Phase& phase) {
  phase.means.push_back({kValueLoss, network});
  phase.means.push_back({kValueMean, network});
}

Tracked* OffPolicy::Add(std::string name, const PolicySpec* policy, const NetworkShape& shape,
                        double head_gain) {
  Tracked& network = networks_.emplace_back(
      std::move(name), policy,
      Trainee(shape, head_gain, RandomStream(initial_weights_.Bits()), plan_.config, *compute_));
  network.Register(state_);
  return &network;
}

int64_t OffPolicy::StepsBefore(int64_t round) const {
  return std::llround(config().updates_per_step() *
                      static_cast<double>(round * plan_.round_steps()));
}

absl::StatusOr<std::vector<Measurement>> OffPolicy::Learn(const Batch& batch,
                                                          const DeviceBatch& tensors,
                                                          int64_t round) {
  const int64_t steps = StepsBefore(round + 1) - StepsBefore(round);
  replay_.Add(batch, tensors);
  for (Tracked& network : networks_) network.Observe(tensors, std::max<int64_t>(steps, 1));
  if (config().normalize_rewards())
    reward_scale_.Observe(tensors.links, std::max<int64_t>(steps, 1));

  std::vector<Measurement> measurements;
  std::vector<Tensor> results;
  for (const Phase& phase : phases_) {
    measurements.insert(measurements.end(), phase.means.begin(), phase.means.end());
    for (const Tracked* network : phase.networks) measurements.push_back(network->GradientNorm());
    results.push_back(
        at::full({std::ssize(phase.means) + std::ssize(phase.networks)}, NAN, compute_->device()));
  }
  Tensor drawn;
  if (steps > 0 && replay_.steps() >= config().replay().warmup_steps()) {
    drawn = replay_.Draw(steps, noise_rows_, plan_.ShareDone(round),
                         RandomStream(plan_.config.seed(), RandomUse::kMinibatches).Fork(round));
    Tensor errors;
    // A GPU records routines only within a task.
    compute_->ParallelFor(1, [&](int) { errors = Descend(drawn, round, results); });
    if (errors.defined()) results.push_back(errors);
  }

  TROUPE_ASSIGN_OR_RETURN(const std::vector<float> numbers, DownloadIfFinite(results, state_));
  if (numbers.size() > measurements.size())
    replay_.NoteErrors(drawn, absl::MakeSpan(numbers).subspan(measurements.size()));
  for (size_t i = 0; i < measurements.size(); ++i) measurements[i].value = numbers[i];
  measurements.push_back({kExploration, "all", Exploration(plan_, round + 1)});
  measurements.push_back({kReplaySteps, "all", static_cast<double>(replay_.steps())});
  return measurements;
}

Tensor OffPolicy::Descend(const Tensor& drawn, int64_t round, std::vector<Tensor>& measured) {
  const DrawShape& shape = replay_.shape();
  const Tensor all = drawn.to(compute_->device(), /*non_blocking=*/true);
  if (config().normalize_rewards())
    Minibatch(shape, noise_rows_, all).reward.div_(reward_scale_.Unit());
  // Each minibatch is copied to one place, so that a few routines serve for all the steps.
  const Tensor words = all.new_empty({all.size(1)});
  const Minibatch minibatch(shape, noise_rows_, words);
  const Tensor errors = config().replay().prioritized() ? all.new_empty({shape.draws}) : Tensor();
  std::vector<Tensor> all_errors;

  const double decay = Remaining(config().learning_rate_schedule(), plan_.ShareDone(round));
  std::map<std::pair<size_t, bool>, Compute::Routine> routines;
  for (int64_t m = 0; m < all.size(0); ++m) {
    words.copy_(all[m]);
    if (errors.defined()) errors.zero_();
    for (size_t p = 0; p < phases_.size(); ++p) {
      const Phase& phase = phases_[p];
      if ((StepsBefore(round) + m) % phase.interval != 0) continue;
      const bool last = m + phase.interval >= all.size(0);
      // On a GPU, measuring every step costs less than recording a second routine.
      const bool measure = last || !all.is_cpu();
      Compute::Routine& routine = routines[{p, measure}];
      if (!routine)
        routine = compute_->Record(
            [&, measure] { return Step(phase, minibatch, errors, decay, measure); });
      const Tensor result = routine();
      if (last) measured[p].copy_(result);
    }
    if (errors.defined()) all_errors.push_back(errors.clone());
  }
  return errors.defined() ? at::cat(all_errors) : Tensor();
}

Tensor OffPolicy::Step(const Phase& phase, const Minibatch& minibatch, const Tensor& errors,
                       double decay, bool measure) {
  const DrawShape& shape = replay_.shape();
  std::vector<Tensor> parameters;
  parameters.reserve(phase.networks.size());
  for (const Tracked* network : phase.networks) parameters.push_back(network->parameters());
  int64_t heft = 1;
  for (const Tracked& network : networks_) heft = std::max(heft, network.trainee().heft());

  const auto loss = [&](absl::Span<const Tensor> leaves, int64_t first, int64_t count) {
    return phase.loss(leaves, Experience(plan_, replay_.ring(), minibatch, errors, first, count),
                      measure);
  };
  const Sums sums = Differentiate(parameters, shape.draws, heft * shape.reach() * shape.agents,
                                  loss, *compute_, /*share=*/1);

  std::vector<Tensor> results;
  if (measure)
    results.push_back(sums.statistics.slice(0, 0, {}, 2) / sums.statistics.slice(0, 1, {}, 2));
  for (size_t n = 0; n < phase.networks.size(); ++n) {
    results.push_back(phase.networks[n]->Step(sums.gradients[n].div_(shape.draws * shape.span),
                                              decay * phase.learning_rate, config().target_rate()));
  }
  return measure ? at::cat(results) : Tensor();
}

}  // namespace troupe
