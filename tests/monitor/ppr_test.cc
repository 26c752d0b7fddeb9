#include "monitor/ppr.h"
#include "monitor/watch.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(KolmogorovSmirnov, MatchesHandWorkedCasesWithTies) {
  EXPECT_EQ(KolmogorovSmirnov({1, 2, 3, 4}, {3, 4, 5, 6}), 0.5);
  EXPECT_EQ(KolmogorovSmirnov({1, 1}, {1, 1}), 0);
  EXPECT_EQ(KolmogorovSmirnov({5, 6}, {1, 2}), 1);
}

TEST(Kswin, FiresOnceTheSamplesSeparateAndThenStartsAgain) {
  Kswin kswin(2e-4, 25, 10, 0);
  std::vector<int> alarms;
  for (int i = 0; i < 100; ++i) {
    if (kswin.Observe(i < 50 ? 0 : 1)) alarms.push_back(i);
  }
  EXPECT_THAT(alarms, ElementsAre(59));
}

TEST(Ppr, SmoothsAsThePaperDoes) {
  v1::PprConfig config;
  config.set_smoothing(2);
  config.set_beta(0.5);
  Ppr ppr(config);
  for (const double value : {1, 3, 5, 11}) ppr.Observe(value);
  // The averages are 2, 4 and 8, so V is 0.5 * 4, and then 0.5 * 16 + 0.5 * 2.
  EXPECT_EQ(ppr.variance(), 9);
}

// The paper reports 8 to 11 alarms in the 20,000 episodes before a shift.
TEST(Ppr, AlarmsOnNoiseAtThePapersRate) {
  Ppr ppr{v1::PprConfig()};
  RandomStream random(1);
  int alarms = 0;
  for (int i = 0; i < 20 * 20'000; ++i) alarms += ppr.Observe(random.Normal()) ? 1 : 0;
  EXPECT_NEAR(alarms / 20.0, 9, 2.5);
}

TEST(Watch, CountsARepeatedReportOnceAndRefusesBadSettings) {
  Metrics metrics;
  Watch watch(metrics);
  v1::ReportRequest request;
  request.set_incarnation(7);
  v1::Signal& signal = *request.add_signals();
  signal.set_name("return/a");
  for (int i = 0; i < 100; ++i) signal.add_values(static_cast<float>(i < 60 ? 0 : i * i));
  const int alarms = Must(watch.Report(request)).alarms_size();
  EXPECT_GT(alarms, 0);
  EXPECT_EQ(Must(watch.Report(request)).alarms_size(), alarms);
  auto& seen =
      metrics.Counters("monitor_values_total", "").Add({{"run", ""}, {"signal", "return/a"}});
  EXPECT_EQ(seen.Value(), 100);
  request.set_incarnation(8);
  Must(watch.Report(request));
  EXPECT_EQ(seen.Value(), 200);
  request.mutable_config()->mutable_ppr()->set_test_size(0);
  EXPECT_THAT(ErrorOf(watch.Report(request)), HasSubstr("test_size"));
}

}  // namespace
}  // namespace troupe
