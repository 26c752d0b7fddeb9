#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "core/random.h"
#include "core/settings.h"
#include "monitor/desk.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// Rounds of 10 episodes of 25 steps. Both signals move at round 100.
v1::ReportRequest Round(int round) {
  v1::ReportRequest report;
  Must(BindSettings(Json(), "", {report.mutable_config()}));
  report.set_round(round);
  report.add_signals()->set_name("return/a");
  report.add_signals()->set_name("critic_error");
  RandomStream random(round);
  for (int episode = 10 * round; episode < 10 * round + 10; ++episode) {
    report.add_episodes(episode);
    report.add_env_steps(25 * (episode + 1));
    report.mutable_signals(0)->add_values(random.Normal() - (round >= 100 ? 4 : 0));
    report.mutable_signals(1)->add_values(
        episode % 2 == 0 ? NAN : random.Normal() + (round >= 100 ? 9 : 5));
  }
  return report;
}

// The changes in 200 rounds, each of which is answered by a new monitor.
std::vector<v1::Alarm> Changes(const std::function<void(v1::ReportRequest&)>& alter) {
  std::vector<v1::Alarm> changes;
  v1::ReportResponse response;
  for (int round = 0; round < 200; ++round) {
    v1::ReportRequest report = Round(round);
    report.set_state(response.state());
    alter(report);
    Metrics metrics;
    const int64_t quiet = response.quiet_env_steps();
    response = Must(Desk(metrics).Answer(report));
    for (const v1::Alarm& change : response.changes())
      EXPECT_GE(changes.emplace_back(change).onset().env_steps(), quiet);
    EXPECT_LT(response.state().size(), 1500);
  }
  return changes;
}

TEST(Desk, NeedsOnlyTheStateThatItIsSentAndTellsOfAChangeOnce) {
  Watch unbroken(Round(0).config(), "");
  std::vector<v1::Alarm> expected;
  for (int round = 0; round < 200; ++round)
    std::ranges::copy(unbroken.Observe(Round(round), absl::Now()).changes(),
                      std::back_inserter(expected));
  const std::vector<v1::Alarm> changes = Changes([](v1::ReportRequest&) {});
  ASSERT_THAT(changes, SizeIs(1));
  ASSERT_THAT(expected, SizeIs(1));
  EXPECT_EQ(changes[0].SerializeAsString(), expected[0].SerializeAsString());
  EXPECT_EQ(changes[0].signal(), "return/a");
}

TEST(Desk, WatchesOnlyTheSignalsThatAreAskedFor) {
  const auto changes = Changes([](v1::ReportRequest& report) {
    report.mutable_config()->mutable_signals()->erase(report.config().signals().begin());
  });
  ASSERT_THAT(changes, SizeIs(1));
  EXPECT_EQ(changes[0].signal(), "critic_error");
}

TEST(Desk, StartsAfreshWhenTheLearnerIsUnsettledOrTheStateDoesNotFit) {
  EXPECT_THAT(
      Changes([](v1::ReportRequest& report) { report.set_unsettled(report.round() == 100); }),
      IsEmpty());
  EXPECT_THAT(Changes([](v1::ReportRequest& report) {
                if (report.round() == 100) report.set_state("\xff damaged");
              }),
              IsEmpty());
  EXPECT_THAT(Changes([](v1::ReportRequest& report) {
                if (report.round() >= 100)
                  report.mutable_config()->mutable_cusum()->set_min_effect(0.4);
              }),
              IsEmpty());
}

TEST(Desk, CountsARepeatedReportOnceAndRefusesABadOne) {
  Metrics metrics;
  Desk desk(metrics);
  v1::ReportRequest report = Round(0);
  Must(desk.Answer(report));
  Must(desk.Answer(report));
  auto& seen =
      metrics.Counters("monitor_values_total", "").Add({{"run", ""}, {"signal", "return/a"}});
  EXPECT_EQ(seen.Value(), 10);
  report.set_incarnation(8);
  Must(desk.Answer(report));
  EXPECT_EQ(seen.Value(), 20);
  report.mutable_signals(0)->add_values(0);
  EXPECT_THAT(ErrorOf(desk.Answer(report)), HasSubstr("a value for each episode"));
  report.mutable_config()->mutable_ppr()->set_test_size(0);
  EXPECT_THAT(ErrorOf(desk.Answer(report)), HasSubstr("test_size"));
}

}  // namespace
}  // namespace troupe
