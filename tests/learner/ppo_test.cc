#include "learner/ppo/advantage.h"
#include "learner/ppo/loss.h"
#include "learner/schedule.h"
#include "learner/tensors/adam.h"
#include "learner/tensors/heads.h"
#include "learner/tensors/network.h"
#include "learner/tensors/normalizer.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

Tensor Floats(const std::vector<float>& values) { return at::tensor(values); }

void ExpectSameValueAndGradient(const Tensor& got, const Tensor& wanted, const Tensor& leaf) {
  EXPECT_TRUE(got.allclose(wanted, 1e-4, 1e-5));
  const Tensor upstream = at::randn_like(got);
  const auto gradient = [&](const Tensor& of) {
    return torch::autograd::grad({of}, {leaf}, {upstream}, true)[0];
  };
  EXPECT_TRUE(gradient(got).allclose(gradient(wanted), 1e-4, 1e-5));
}

TEST(Advantages, MatchAHandWorkedCaseWithAnIdleStepAndBothEndings) {
  // Rows 0 and 2 are one episode, truncated at frame 5. Row 3 is another, which terminates.
  const auto column = [](const std::vector<float>& values) { return Floats(values).unsqueeze(1); };
  const LinkTensors links{.closed = column({1, 0, 1, 1}),
                          .bootstraps = column({1, 0, 1, 0}),
                          .continues = column({1, 0, 0, 0}),
                          .reward = column({1, 0, 2, 3}),
                          .next_frame = column({2, 0, 5, 0}).to(at::kLong)};
  const Tensor advantages = EstimateAdvantages(links, column({4, 99, 6, 8, 99, 20}), 1, 0.5, 0.5);
  // The errors are 1 + 3 - 4, 2 + 10 - 6 and 3 - 8.
  EXPECT_THAT(ToVector(advantages), ElementsAre(0 + 0.25 * 6, 0, 6, -5));
}

TEST(Loss, SurrogateIsThePapersFormula) {
  const Tensor ratio = at::linspace(0.503, 1.5, 200).requires_grad_();
  const Tensor advantage = at::randn({200});
  ExpectSameValueAndGradient(ClippedSurrogate(ratio, advantage, 0.2),
                             at::minimum(ratio * advantage, ratio.clamp(0.8, 1.2) * advantage),
                             ratio);
}

TEST(Loss, ValueLossIsTheWorseOfTheClippedAndUnclippedHuberErrors) {
  at::manual_seed(1);
  const Tensor old_value = at::randn({500});
  const Tensor value = (old_value + 0.3 * at::randn({500})).requires_grad_();
  const Tensor target = 10 * at::randn({500});
  const auto huber = [&](const Tensor& v) {
    const Tensor e = (v - target).abs();
    return at::where(e <= 10, e * e / 2, 10 * (e - 5));
  };
  v1::AlgorithmConfig config;
  ExpectSameValueAndGradient(
      ValueLoss(value, old_value, target, config),
      at::maximum(huber(value), huber(old_value + (value - old_value).clamp(-0.2, 0.2))), value);
  config.set_clip_values(false);
  config.set_value_loss(v1::VALUE_LOSS_SQUARED);
  ExpectSameValueAndGradient(ValueLoss(value, old_value, target, config),
                             (value - target).square() / 2, value);
}

TEST(Heads, MaskedCategoricalMatchesAutogradAndStaysFinite) {
  const Tensor logits = at::randn({5, 40}).requires_grad_();
  const Tensor actions = at::randint(3, {1, 40}, at::kLong);
  const Tensor legal = at::ones({5, 40}, at::kByte);
  legal.narrow(0, 3, 2).zero_();
  const Likelihood got = Categorical({5}, logits, legal, actions);
  const Tensor log_p = logits.narrow(0, 0, 3).log_softmax(0);
  ExpectSameValueAndGradient(got.log_prob, log_p.gather(0, actions), logits);
  ExpectSameValueAndGradient(got.entropy, -(log_p.exp() * log_p).sum(), logits);
}

TEST(Heads, GaussianMatchesHandWorkedValues) {
  const Likelihood got = Gaussian(at::zeros({2, 1}), Floats({0, std::numbers::ln2_v<float>}),
                                  Floats({1, 4}).view({2, 1}));
  EXPECT_NEAR(got.log_prob.item<float>(), -0.5 - 2 - 0.693147 - 1.837877, 1e-5);
  EXPECT_NEAR(got.entropy.item<float>(), 2 * 1.418939 + 0.693147, 1e-5);
}

TEST(Normalizer, PoolsBatchesIgnoresIdleStepsAndSurvivesLargeReturns) {
  Normalizer normalizer(1, at::kCPU, 0.01);
  const Tensor weight = Floats({1, 1, 0}).view({1, 3});
  const auto update = [&](const std::vector<float>& targets, const Tensor& counted) {
    normalizer.Update(WeightedMoments(Floats(targets).view({1, 3}), counted), counted, 1);
  };
  update({9'999, 10'001, -5}, weight);
  update({10'003, 10'005, -5}, weight);
  update({1, 1, 1}, at::zeros({1, 3}));
  EXPECT_THAT(ToVector(normalizer.Denormalize(Floats({0, 1}).view({1, 2}))),
              Pointwise(FloatNear(0.01), {10'002.F, 10'002 + std::sqrt(5.F)}));
}

TEST(Adam, ClipsAndThenStepsAsThePaperSays) {
  Adam adam(at::zeros({2}), /*epsilon=*/1e-5, /*max_gradient_norm=*/5);
  EXPECT_EQ(adam.Step(Floats({30, -40}), 0.1).item<float>(), 50);
  adam.Step(Floats({1, 0}), 0.1);
  // After (3, -4) and (1, 0), the corrected means are (0.37, -0.36) / 0.19.
  const auto second = [](double mean, double square) {
    return 0.1 * (mean / 0.19) / std::sqrt(square / 0.001999);
  };
  EXPECT_NEAR(ToVector(adam.parameters())[0], -0.1 - second(0.37, 0.009991), 1e-5);
  EXPECT_NEAR(ToVector(adam.parameters())[1], 0.1 - second(-0.36, 0.015984), 1e-5);
}

TEST(InitialParameters, AreOrthogonalWithTheActivationsGain) {
  const Tensor parameters = InitialParameters(
      {7, {DenseLayer{3, Activation::kRelu}, DenseLayer{1}}}, 1, 0, RandomStream(1));
  const Tensor weight = parameters.narrow(0, 0, 21).view({3, 7});
  EXPECT_TRUE(weight.mm(weight.t()).allclose(2 * at::eye(3), 0, 1e-5));
}

TEST(Schedule, FallsFromOneToZero) {
  EXPECT_EQ(Remaining(v1::SCHEDULE_CONSTANT, 0.25), 1);
  EXPECT_EQ(Remaining(v1::SCHEDULE_LINEAR, 0.25), 0.75);
  EXPECT_NEAR(Remaining(v1::SCHEDULE_COSINE, 0.25), 0.853553, 1e-6);
}

}  // namespace
}  // namespace troupe
