#include "monitor/cusum.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace troupe {
namespace {

// So that no one value, however wild, counts for much.
constexpr double kCap = 2.5;
// The level's error is a tenth of the least effect, or of 0.5 if that is less.
constexpr double kLevelValues = 50;
constexpr double kVarianceMemories = 4;
constexpr double kOutlier = 10;  // deviations

constexpr uint64_t kLeastBlock = 25;
constexpr uint64_t kWarmUpBlocks = 8;
// A block's move counts as wobble by how far it is past this many standard errors.
constexpr double kChanceErrors = 2.5;
constexpr double kWobbleFading = 0.99;  // in each block
constexpr double kWobbleMargin = 2;

// A sum of independent z - allowance takes at least exp(tilt threshold) values to reach the
// threshold, on average, for any tilt with E exp(tilt (z - allowance)) <= 1. Of all z <= kCap with
// mean 0 and variance 1, that expectation is greatest for the one that is kCap or -1 / kCap
// (Bennett's inequality).
double Threshold(double allowance, double level_error, double interval) {
  double tilt = 0;
  for (int halvings = 0; halvings < 24; ++halvings) {
    const double more = tilt + std::ldexp(16, -halvings);
    const double most =
        (std::exp(more * kCap) + kCap * kCap * std::exp(-more / kCap)) / (1 + kCap * kCap);
    if (most <= std::exp(more * allowance)) tilt = more;
  }
  // The level's error takes from the allowance, to which the tilt is about proportional. Averaged
  // over a normal error, an exponent of x is worth x - (x level_error / allowance)^2 / 2.
  const double loss = std::pow(level_error / allowance, 2) / 2;
  return (1 - std::sqrt(1 - 4 * loss * std::log(interval))) / (2 * loss * tilt);
}

}  // namespace

Cusum::Cusum(const v1::CusumConfig& config, Direction direction, v1::CusumState& state)
    : min_effect_(config.min_effect()),
      memory_(kLevelValues / std::pow(std::min(min_effect_, 0.5), 2)),
      direction_(direction),
      threshold_(
          Threshold(min_effect_, LevelError(),
                    config.false_alarm_interval() * (direction == Direction::kEither ? 2 : 1))),
      state_(state) {}

bool Cusum::Observe(const Sample& sample) {
  statistic_ = NAN;
  if (state_.blocks() >= kWarmUpBlocks) {
    statistic_ = 0;
    if (direction_ != Direction::kRise) statistic_ = Accumulate(sample, -1, *state_.mutable_fall());
    if (direction_ != Direction::kFall)
      statistic_ = std::max(statistic_, Accumulate(sample, 1, *state_.mutable_rise()));
  }
  Learn(sample.value);
  if (!(statistic_ > threshold_)) return false;

  const v1::CusumSide& side = state_.fall().sum() > threshold_ ? state_.fall() : state_.rise();
  *explanation_.mutable_onset() = side.onset();
  v1::Shift& shift = *explanation_.mutable_shift();
  shift.set_before(side.level());
  shift.set_after(side.total() / static_cast<double>(side.count()));
  shift.set_deviations((shift.after() - shift.before()) / side.deviation());
  Restart();
  return true;
}

// A round's episodes share their weights, so however many they are, they are one sample of how
// learning wobbles.
void Cusum::EndRound() {
  if (state_.block_count() < kLeastBlock) return;
  const auto count = static_cast<double>(state_.block_count());
  if (state_.blocks() > 0) {
    const double move = (state_.block_sum() / count - state_.block_level()) / Deviation();
    const double chance = kChanceErrors * std::hypot(1 / std::sqrt(count), LevelError());
    // A move the other way is mostly progress, and says less.
    for (const auto& [side, along] :
         {std::pair(state_.mutable_fall(), -move), {state_.mutable_rise(), move}})
      side->set_wobble(
          std::max({side->wobble() * kWobbleFading, along - chance, -along / 2 - chance}));
  }
  state_.set_blocks(state_.blocks() + 1);
  state_.set_block_level(state_.level());
  state_.clear_block_count();
  state_.clear_block_sum();
}

std::optional<int64_t> Cusum::SuspectEnvSteps() const {
  std::optional<int64_t> earliest;
  for (const v1::CusumSide* side : {&state_.fall(), &state_.rise()}) {
    if (side->sum() > 0)
      earliest = std::min(earliest.value_or(INT64_MAX), side->onset().env_steps());
  }
  return earliest;
}

double Cusum::Accumulate(const Sample& sample, double sign, v1::CusumSide& side) {
  if (side.sum() == 0) Anchor(sample, sign, side);
  const double z = std::min(kCap, sign * (sample.value - side.level()) / side.deviation());
  side.set_sum(std::max(0.0, side.sum() + z - side.allowance()));
  side.set_count(side.count() + 1);
  side.set_total(side.total() + sample.value);
  return side.sum();
}

void Cusum::Anchor(const Sample& sample, double sign, v1::CusumSide& side) const {
  side.mutable_onset()->set_episode(sample.episode);
  side.mutable_onset()->set_env_steps(sample.env_steps);
  side.set_deviation(Deviation());
  // The level lags a signal that is improving, which would hide a small drop. Only so much is made
  // up that a sudden plateau stays within the allowance.
  const double lag = sign * (state_.level_of_level() - state_.level()) / side.deviation();
  const double lead = std::clamp(lag - LevelError() / 2, 0.0, min_effect_ / 2);
  side.set_level(state_.level() - sign * lead * side.deviation());
  const double youth =
      std::max(0.0, 1 / std::sqrt(static_cast<double>(state_.count())) - LevelError());
  side.set_allowance(std::max(min_effect_ + kChanceErrors * youth, kWobbleMargin * side.wobble()));
  side.set_count(0);
  side.set_total(0);
}

void Cusum::Learn(double value) {
  state_.set_count(state_.count() + 1);
  const auto count = static_cast<double>(state_.count());
  double residual = value - state_.level();
  const double variance_rate = 1 / std::clamp(count - 1, 1.0, kVarianceMemories * memory_);
  if (state_.count() > kLeastBlock) {
    // A lone outlier would deafen the detector for long. A second like it, such as a rare reward,
    // counts in full.
    const double bound = std::max(kOutlier * Deviation(), state_.greatest_residual());
    state_.set_greatest_residual(
        std::max(std::abs(residual), state_.greatest_residual() * (1 - variance_rate)));
    residual = std::clamp(residual, -bound, bound);
  }
  state_.set_block_count(state_.block_count() + 1);
  state_.set_block_sum(state_.block_sum() + state_.level() + residual);
  if (count > 1)
    state_.set_variance(std::lerp(state_.variance(), residual * residual, variance_rate));
  const double rate = 1 / std::min(count, memory_);
  state_.set_level(state_.level() + rate * residual);
  state_.set_level_of_level(
      count < memory_ ? state_.level() : std::lerp(state_.level_of_level(), state_.level(), rate));
}

double Cusum::Deviation() const {
  // A constant that has been through float32 is not quite one.
  return std::max({std::sqrt(state_.variance()), 1e-5 * std::abs(state_.level()), 1e-30});
}

double Cusum::LevelError() const { return std::sqrt(0.5 / memory_); }

}  // namespace troupe
