#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "core/random.h"
#include "monitor/cusum.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

// Of value(0) to value(count - 1), in rounds of that many.
std::vector<v1::Alarm> Alarms(int count, const std::function<double(int)>& value,
                              Direction direction = Direction::kFall,
                              const v1::CusumConfig& config = {}, int round = 1) {
  v1::CusumState state;
  Cusum cusum(config, direction, state);
  std::vector<v1::Alarm> alarms;
  for (int i = 0; i < count; ++i) {
    const Sample sample = {value(i), i, 25 * i};
    if (cusum.Observe(sample))
      alarms.push_back(AlarmOf(cusum, v1::DETECTOR_NAME_CUSUM, "s", sample));
    if ((i + 1) % round == 0) cusum.EndRound();
  }
  return alarms;
}

class CusumTest : public testing::Test {
 protected:
  // With a mean of 0, a deviation of 1, and a long tail down.
  double Skewed() { return 1 + std::log(1 - random_.Uniform()); }

  RandomStream random_{7};
};

TEST_F(CusumTest, SaysOnceWhenADropBeganAndHowLargeItWas) {
  const auto alarms =
      Alarms(5000, [&](int i) { return (i < 2000 ? 10 : 4) + 2 * random_.Normal(); });
  ASSERT_THAT(alarms, SizeIs(1));
  EXPECT_NEAR(alarms[0].onset().episode(), 2000, 6);
  EXPECT_EQ(alarms[0].onset().env_steps(), 25 * alarms[0].onset().episode());
  EXPECT_NEAR(alarms[0].raised().episode(), 2020, 15);
  EXPECT_NEAR(alarms[0].shift().before(), 10, 0.5);
  EXPECT_NEAR(alarms[0].shift().after(), 4, 1.5);
  EXPECT_NEAR(alarms[0].shift().deviations(), -3, 0.8);
}

TEST_F(CusumTest, LooksOnlyWhereItIsAsked) {
  const auto rise = [&](int i) { return (i < 1000 ? 0 : 3) + random_.Normal(); };
  EXPECT_THAT(Alarms(2000, rise, Direction::kFall), IsEmpty());
  EXPECT_THAT(Alarms(2000, rise, Direction::kRise), SizeIs(1));
  EXPECT_THAT(Alarms(2000, rise, Direction::kEither), SizeIs(1));
}

TEST_F(CusumTest, FindsADropOfOneDeviationOnARisingCurveWithinAHundredValues) {
  std::vector<int64_t> delays;
  for (int series = 0; series < 41; ++series) {
    const auto alarms =
        Alarms(3000, [&](int i) { return i / 2000.0 + Skewed() - (i >= 2000 ? 1 : 0); });
    delays.push_back(alarms.empty() ? 1000 : alarms[0].raised().episode() - 2000);
  }
  std::ranges::sort(delays);
  EXPECT_GE(delays.front(), 0);
  EXPECT_LE(delays[20], 100);
}

TEST_F(CusumTest, PassesOverAShiftBelowTheLeastEffect) {
  v1::CusumConfig config;
  config.set_min_effect(2);
  EXPECT_THAT(Alarms(
                  5000, [&](int i) { return (i < 2000 ? 1 : 0) + random_.Normal(); },
                  Direction::kFall, config),
              IsEmpty());
}

TEST_F(CusumTest, KeepsToItsFalseAlarmIntervalOnNoiseOfAnyShape) {
  v1::CusumConfig config;
  config.set_false_alarm_interval(1e4);
  size_t all = 0;
  for (const std::function<double(int)>& noise : std::vector<std::function<double(int)>>{
           [&](int) { return random_.Normal(); }, [&](int) { return Skewed(); },
           [&](int) { return -Skewed(); }, [&](int) { return random_.Below(7) == 0 ? 0 : 1; },
           [&](int) { return random_.Below(1000) == 0 ? 0 : 1; },
           [&](int) { return random_.Normal() / (1e-9 + random_.Uniform()); }}) {
    const size_t count = Alarms(300'000, noise, Direction::kFall, config).size();
    EXPECT_LE(count, 30);
    all += count;
  }
  EXPECT_GT(all, 0);
}

TEST_F(CusumTest, IsNotDeafenedByOneOutlier) {
  const auto value = [&](int i) { return i == 1500 ? 1e6 : (i < 2000 ? 3 : 0) + random_.Normal(); };
  const auto alarms = Alarms(2100, value);
  ASSERT_THAT(alarms, SizeIs(1));
  EXPECT_GE(alarms[0].raised().episode(), 2000);
}

TEST_F(CusumTest, HearsAConstantMoveButNotItsRoundingErrors) {
  EXPECT_THAT(Alarms(
                  2000, [](int i) { return i < 1000 ? 0.3F : 0.30000003F; }, Direction::kEither),
              IsEmpty());
  EXPECT_THAT(
      Alarms(2000, [](int i) { return i < 1000 ? 0.3 : 0.4; }, Direction::kEither), SizeIs(1));
  EXPECT_THAT(
      Alarms(2000, [](int i) { return i < 1000 ? 0 : 0.4; }, Direction::kEither), SizeIs(1));
}

// Each round's weights are a little better or worse, and a large round shows that beyond doubt.
TEST_F(CusumTest, LearnsHowMuchRoundsWobbleAndStillFindsMore) {
  double level = 0;
  const auto value = [&](int i) {
    if (i % 1000 == 0) level = random_.Uniform(-0.5, 0.5);
    return level + random_.Normal() - (i >= 200'000 ? 5 : 0);
  };
  const auto alarms = Alarms(210'000, value, Direction::kFall, {}, /*round=*/1000);
  ASSERT_THAT(alarms, SizeIs(1));
  EXPECT_NEAR(alarms[0].raised().episode(), 200'050, 50);
}

}  // namespace
}  // namespace troupe
