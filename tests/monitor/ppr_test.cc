#include <cmath>
#include <vector>

#include "core/random.h"
#include "monitor/ppr.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::ElementsAre;

TEST(KolmogorovSmirnov, MatchesHandWorkedCasesWithTies) {
  EXPECT_EQ(KolmogorovSmirnov({1, 2, 3, 4}, {3, 4, 5, 6}), 0.5);
  EXPECT_EQ(KolmogorovSmirnov({1, 1}, {1, 1}), 0);
  EXPECT_EQ(KolmogorovSmirnov({5, 6}, {1, 2}), 1);
}

TEST(Kswin, FiresOnceTheSamplesSeparateAndThenStartsAgain) {
  v1::PprState state;
  Ppr kswin(v1::PprConfig(), Ppr::Tested::kReturn, state);
  std::vector<int> alarms;
  for (int i = 0; i < 100; ++i) {
    if (kswin.Observe({i < 50 ? 0.0 : 1.0})) alarms.push_back(i);
  }
  EXPECT_THAT(alarms, ElementsAre(59));
}

TEST(Ppr, SmoothsAsThePaperDoes) {
  v1::PprConfig config;
  config.set_smoothing(2);
  config.set_beta(0.5);
  v1::PprState state;
  Ppr ppr(config, Ppr::Tested::kVariance, state);
  for (const double value : {1, 3, 5, 11}) ppr.Observe({value});
  // The averages are 2, 4 and 8, so V is 0.5 * 4, and then 0.5 * 16 + 0.5 * 2.
  EXPECT_EQ(state.variance(), 9);
}

// Those of another implementation, in 20,000 Gaussian values. They are means of 4 seeds.
TEST(Ppr, AlarmsOnPureNoiseAtTheKnownRates) {
  struct Case {
    Ppr::Tested tested;
    int smoothing;
    double beta;
    double alarms;
  };
  constexpr int kSeeds = 20;
  for (const auto [tested, smoothing, beta, expected] :
       std::vector<Case>{{Ppr::Tested::kReturn, 8, 2.0 / 3, 0.2},
                         {Ppr::Tested::kAverage, 8, 2.0 / 3, 294},
                         {Ppr::Tested::kVariance, 8, 2.0 / 3, 8.8},
                         {Ppr::Tested::kVariance, 5, 2.0 / 3, 15},
                         {Ppr::Tested::kVariance, 10, 2.0 / 3, 2.5},
                         {Ppr::Tested::kVariance, 8, 0.5, 33},
                         {Ppr::Tested::kVariance, 8, 1, 0.2}}) {
    v1::PprConfig config;
    config.set_smoothing(smoothing);
    config.set_beta(beta);
    v1::PprState state;
    Ppr ppr(config, tested, state);
    RandomStream random(1);
    double alarms = 0;
    for (int i = 0; i < kSeeds * 20'000; ++i)
      alarms += ppr.Observe({random.Normal()}) ? 1.0 / kSeeds : 0;
    // Three standard errors of the difference between two means of Poisson counts.
    EXPECT_NEAR(alarms, expected, 3 * std::sqrt(alarms * (1.0 / 4 + 1.0 / kSeeds)))
        << smoothing << ", " << beta;
  }
}

}  // namespace
}  // namespace troupe
