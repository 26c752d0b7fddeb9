#include "learner/off_policy/off_policy.h"

#include <algorithm>
#include <cmath>

#include "core/log.h"
#include "core/status.h"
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

std::vector<Tensor> ParametersOf(const std::vector<Tracked*>& networks) {
  std::vector<Tensor> parameters(networks.size());
  std::ranges::transform(networks, parameters.begin(), &Tracked::parameters);
  return parameters;
}

}  // namespace

OffPolicy::OffPolicy(const RunPlan& plan, std::unique_ptr<Compute> compute)
    : plan_(plan),
      compute_(std::move(compute)),
      initial_weights_(plan.config.seed(), RandomUse::kWeights),
      replay_(plan, *compute_),
      reward_scale_(compute_->device()) {
  if (const int64_t steps = plan.total_rounds() * plan.round_steps();
      steps < config().replay().warmup_steps() || StepsBefore(plan.total_rounds()) == 0) {
    LogWarning("a run of ", steps,
               " env steps ends before its first update; raise total_steps or "
               "algorithm.updates_per_step, or lower algorithm.replay.warmup_steps");
  }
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

Objective OffPolicy::TemporalDifference(const Tensor& values, const Lesson::Aim& aim,
                                        const Lesson& lesson, bool measure) const {
  Objective objective{(ValueError(values, aim.targets, config()) * aim.weights).sum()};
  const at::NoGradGuard constant;
  if (lesson.wants_errors) {
    const Tensor errors = (values - aim.targets).abs_().mul_(aim.weights.sign());
    lesson.errors.clamp_min_(errors.reshape({lesson.draws(), -1}).amax(1));
  }
  if (measure) {
    const Tensor count = aim.weights.sum();
    objective.statistics = {objective.loss, count, (values * aim.weights).sum(), count};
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

  for (Tracked& network : networks_) network.Follow(config().target_rate(), /*steps=*/0);

  Course course = {.round = round,
                   .first_step = StepsBefore(round),
                   .steps = steps,
                   .reward_unit = reward_scale_.Unit()};
  std::vector<Measurement> measurements;
  for (const Phase& phase : phases_) {
    measurements.insert(measurements.end(), phase.means.begin(), phase.means.end());
    for (const Tracked* network : phase.networks) measurements.push_back(network->GradientNorm());
    course.measured.push_back(
        at::full({std::ssize(phase.means) + std::ssize(phase.networks)}, NAN, compute_->device()));
  }
  const Tensor probed = Probe(batch, course);
  if (steps > 0 && replay_.IsWarm()) Descend(course);
  std::vector<Tensor> results = course.measured;
  results.insert(results.end(), course.errors.begin(), course.errors.end());

  results.push_back(probed);
  TROUPE_ASSIGN_OR_RETURN(std::vector<float> numbers, DownloadIfFinite(results, state_));
  TakeCriticErrors(numbers, probed.numel());
  if (!course.errors.empty())
    replay_.NoteErrors(at::cat(course.drawn_rows),
                       absl::MakeSpan(numbers).subspan(measurements.size()));
  for (size_t i = 0; i < measurements.size(); ++i) measurements[i].value = numbers[i];
  measurements.push_back({kExploration, "all", Exploration(plan_, round + 1, stir())});
  measurements.push_back({kReplaySteps, "all", static_cast<double>(replay_.steps())});
  return measurements;
}

void OffPolicy::Descend(Course& course) {
  // Targets move between lessons. These are long enough to share out LibTorch's cost per operation,
  // and short beside the time that a target takes to follow.
  constexpr int64_t kRows = 2048;
  constexpr double kShareOfFollowing = 0.1;
  const int64_t length = std::max<int64_t>(
      1, std::min<int64_t>(kRows / (Heft() * config().batch_size()),
                           std::llround(kShareOfFollowing / config().target_rate())));
  const auto study = [&](int64_t first) {
    return DrawAndStudy(first, std::min(length, course.steps - first), course);
  };

  Lesson lesson = study(0);
  for (int64_t first = 0; first < course.steps; first += length) {
    const int64_t end = std::min(first + length, course.steps);
    Lesson next;
    compute_->ParallelFor(end < course.steps ? 2 : 1, [&](int task) {
      if (task == 0) TakeSteps(lesson, first, course);
      if (task == 1) next = study(end);
    });
    for (const Phase& phase : phases_) {
      const auto taken_before = [&](int64_t step) {
        return (course.first_step + step + phase.interval - 1) / phase.interval;
      };
      for (Tracked* network : phase.networks)
        network->Follow(config().target_rate(), taken_before(end) - taken_before(first));
    }
    if (config().replay().prioritized()) course.errors.push_back(lesson.errors);
    lesson = std::move(next);
  }
}

Lesson OffPolicy::DrawAndStudy(int64_t first, int64_t count, Course& course) const {
  const RandomStream random =
      RandomStream(plan_.config.seed(), RandomUse::kMinibatches).Fork(course.first_step + first);
  const Drawn on_host = replay_.Draw(count, noise_size_, plan_.ShareDone(course.round), random);
  if (config().replay().prioritized()) course.drawn_rows.push_back(on_host.chain.select(1, 0));
  Lesson lesson = StudyDrawn(on_host, course, /*share=*/first == 0 ? 1 : 0.5);
  lesson.wants_errors = config().replay().prioritized();
  return lesson;
}

Lesson OffPolicy::StudyDrawn(const Drawn& on_host, const Course& course, double share) const {
  const Drawn drawn = on_host.To(compute_->device());
  drawn.reward.div_(course.reward_unit);
  const auto study = [&](int64_t start, int64_t draws) {
    const at::AutoDispatchBelowADInplaceOrView cheaper;  // as nothing here has a gradient
    Lesson lesson = Study(Experience(plan_, replay_.ring(), drawn, start, draws));
    lesson.errors = at::zeros({draws}, compute_->device());
    return lesson;
  };
  return Lesson::Join(compute_->MapChunks<Lesson>(drawn.chain.size(0), Heft(), share, study));
}

Tensor OffPolicy::Probe(const Batch& batch, const Course& course) const {
  if (batch.probes.empty()) return at::zeros({0}, compute_->device());
  const RandomStream random =
      RandomStream(plan_.config.seed(), RandomUse::kProbes).Fork(course.round);
  Lesson lesson = StudyDrawn(replay_.DrawProbes(batch, noise_size_, random), course, /*share=*/1);
  lesson.wants_errors = true;
  const at::AutoDispatchBelowADInplaceOrView cheaper;  // as nothing here has a gradient
  phases_.front().loss(ParametersOf(phases_.front().networks), lesson, /*measure=*/false);
  return lesson.errors * course.reward_unit;
}

void OffPolicy::TakeSteps(const Lesson& lesson, int64_t first, Course& course) {
  const int64_t size = config().batch_size();
  const bool on_cpu = compute_->device().is_cpu();
  for (int64_t step = first; (step - first) * size < lesson.draws(); ++step) {
    const Lesson minibatch = lesson.Part((step - first) * size, size);
    // A GPU's routines read from one place. There, measuring every step costs less than recording
    // a second routine.
    if (on_cpu) {
      course.minibatch = minibatch;
    } else {
      course.minibatch.CopyFrom(minibatch);
    }
    for (size_t p = 0; p < phases_.size(); ++p) {
      const Phase& phase = phases_[p];
      if ((course.first_step + step) % phase.interval != 0) continue;
      const bool last = step + phase.interval >= course.steps;
      const bool measure = last || !on_cpu;
      Compute::Routine& routine = course.routines[{p, measure}];
      if (!routine)
        routine = compute_->Record([&, measure] { return Step(phase, course, measure); });
      const Tensor result = routine();
      if (last) course.measured[p].copy_(result);
    }
    if (!on_cpu) minibatch.errors.copy_(course.minibatch.errors);
  }
}

Tensor OffPolicy::Step(const Phase& phase, const Course& course, bool measure) {
  const std::vector<Tensor> parameters = ParametersOf(phase.networks);
  const auto loss = [&](absl::Span<const Tensor> leaves, int64_t first, int64_t count) {
    return phase.loss(leaves, course.minibatch.Part(first, count), measure);
  };
  const Sums sums = Differentiate(parameters, course.minibatch.draws(), Heft(), loss, *compute_,
                                  /*share=*/1);

  const double rate = phase.learning_rate *
                      Remaining(config().learning_rate_schedule(), plan_.ShareDone(course.round));
  const at::AutoDispatchBelowADInplaceOrView cheaper;
  std::vector<Tensor> norms(phase.networks.size());
  for (size_t n = 0; n < norms.size(); ++n)
    norms[n] = phase.networks[n]->Step(sums.gradients[n], rate);
  if (!measure) return {};
  return at::cat(
      {sums.statistics.slice(0, 0, {}, 2) / sums.statistics.slice(0, 1, {}, 2), at::stack(norms)});
}

int64_t OffPolicy::Heft() const {
  int64_t heft = 1;
  for (const Tracked& network : networks_) {
    // Unlike those of a batch, its inputs are gathered for each draw.
    constexpr int64_t kOrdinaryInputs = 256;
    const Trainee& trainee = network.trainee();
    heft = std::max({heft, trainee.heft(), trainee.network().shape().inputs / kOrdinaryInputs});
  }
  return heft * replay_.shape().reach() * replay_.shape().agents;
}

}  // namespace troupe
