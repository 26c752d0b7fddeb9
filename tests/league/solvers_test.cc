#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/random.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "league/equilibrium.h"
#include "league/payoffs.h"
#include "league/ratings.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using league::Meeting;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

TEST(Equilibrium, OfAnUnevenRockPaperScissorsIsTheKnownOne) {
  const league::Equilibrium found = league::Solve({0, -1, 2, 1, 0, -3, -2, 3, 0}, 3);
  EXPECT_THAT(found.rows, Pointwise(DoubleNear(1e-4), {3.0 / 6, 2.0 / 6, 1.0 / 6}));
  EXPECT_THAT(found.columns, Pointwise(DoubleNear(1e-4), found.rows));
}

TEST(Equilibrium, SharesAStrategysWeightAmongItsCopiesAndGivesADominatedOneNone) {
  // Heads, heads again, tails, and one that always loses.
  const league::Equilibrium found = league::Solve({1, -1, 1, -1, -1, 1, -2, -2}, 4);
  EXPECT_THAT(found.rows, Pointwise(DoubleNear(1e-4), {0.25, 0.25, 0.5, 0.0}));
  EXPECT_THAT(league::Solve({7, 7}, 1).columns, ElementsAre(0.5, 0.5));
}

TEST(Equilibrium, LeavesNothingToGainInRandomGamesOfAnyShapeAndRank) {
  RandomStream random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const size_t rows = 1 + random.Below(60);
    const size_t columns = 1 + random.Below(60);
    // A pool's table is far from full rank, and has near copies.
    std::vector<double> payoffs(rows * columns);
    for (uint32_t rank = trial % 2 == 0 ? 40 : 1 + random.Below(4); rank > 0; --rank) {
      std::vector<double> across(columns);
      std::ranges::generate(across,
                            [&] { return std::round(random.Normal()) + 1e-4 * random.Normal(); });
      for (size_t r = 0; r < rows; ++r) {
        const double down = random.Normal();
        for (size_t c = 0; c < columns; ++c) payoffs[r * columns + c] += 1e3 * down * across[c];
      }
    }
    const auto [p, q] = league::Solve(payoffs, static_cast<int>(rows));
    std::vector<double> of_rows(rows);
    std::vector<double> of_columns(columns);
    for (size_t i = 0; i < payoffs.size(); ++i) {
      of_rows[i / columns] += payoffs[i] * q[i % columns];
      of_columns[i % columns] += payoffs[i] * p[i / columns];
    }
    const auto [least, most] = std::ranges::minmax(payoffs);
    EXPECT_LE(std::ranges::max(of_rows) - std::ranges::min(of_columns),
              1e-4 * (most - least) + 1e-9)
        << trial;
  }
}

TEST(Ratings, PutTenToOneAt400Elo) {
  const league::Ratings ratings = league::Rate(3, {{1, 0, 1e6, 10.0 / 11}, {1, 2, 1e6, 0.5}}, {});
  EXPECT_THAT(ratings.elo, Pointwise(DoubleNear(0.01), {0.0, 400.0, 400.0}));
}

TEST(Ratings, DoNotDependOnTheOrderOfGamesAndStayFiniteForOneWhoNeverLoses) {
  std::vector<Meeting> meetings = {
      {0, 1, 30, 0.2}, {1, 2, 10, 0.7}, {2, 0, 50, 0.6}, {3, 2, 40, 1}};
  const std::vector<double> elo = league::Rate(4, meetings, {}).elo;
  std::ranges::reverse(meetings);
  EXPECT_THAT(league::Rate(4, meetings, {}).elo, Pointwise(DoubleNear(1e-6), elo));
  EXPECT_GT(elo[3] - elo[2], 600);
  EXPECT_LT(elo[3] - elo[2], 1500);
}

TEST(Ratings, HaveErrorsThatMatchTheirScatter) {
  const std::vector<double> truth = {0, 100, 150, 300, 320};
  constexpr int kTrials = 400;
  constexpr int kGames = 60;
  RandomStream random(2);
  double squares = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<Meeting> meetings;
    for (int a = 0; a < 5; ++a) {
      for (int b = 0; b < a; ++b) {
        double wins = 0;
        for (int game = 0; game < kGames; ++game)
          wins += random.Uniform() * (1 + std::pow(10, (truth[b] - truth[a]) / 400)) < 1 ? 1 : 0;
        meetings.push_back({a, b, kGames, wins / kGames});
      }
    }
    const auto [elo, errors] = league::Rate(5, meetings, {0, 1, 2, 3, 4});
    const double shift =
        (std::reduce(elo.begin(), elo.end()) - std::reduce(truth.begin(), truth.end())) / 5;
    for (int a = 0; a < 5; ++a) squares += std::pow((elo[a] - shift - truth[a]) / errors[a], 2);
  }
  EXPECT_NEAR(squares / (5 * kTrials), 1, 0.15);
}

TEST(PayoffTable, KeepsSeatsApartSoThatTheFirstMoveIsNoMerit) {
  league::PayoffTable table;
  table.Add({1, 2}, {.games = 900, .points = 720, .margin = 540});
  EXPECT_FALSE(table.Between({1, 0}, {2, 0}).has_value());
  EXPECT_EQ(table.Between({2, 1}, {1, 0}).value_or(league::Payoff()).margin, -0.6)
      << "two sides meet in one order";

  table.Add({2, 1}, {.games = 10, .points = 8, .margin = 6});
  const league::Payoff payoff = table.Between({1, 0}, {2, 0}).value_or(league::Payoff());
  EXPECT_DOUBLE_EQ(payoff.win_rate, 0.5);
  EXPECT_DOUBLE_EQ(payoff.margin, 0);
  EXPECT_LT(payoff.games, 40);
}

TEST(NashAverage, IsNotMovedByCopiesAndLeavesOutOneWithGaps) {
  // Rock twice, paper, scissors, and one that has met nobody.
  const std::vector<int> moves = {0, 0, 1, 2};
  league::PayoffTable table;
  for (int a = 0; a < 4; ++a) {
    for (int b = 0; b < 4; ++b)
      table.Add({a + 1, b + 1}, {.games = 1, .margin = (moves[a] - moves[b] + 4) % 3 - 1.0});
  }
  const auto nash = league::NashOf(table, {{1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}}, /*sides=*/1);
  for (int a = 0; a < 4; ++a) {
    EXPECT_NEAR(nash[a].value_or(league::NashEntry()).share, a < 2 ? 1.0 / 6 : 1.0 / 3, 1e-4);
    EXPECT_NEAR(nash[a].value_or(league::NashEntry()).average, 0, 1e-4);
  }
  EXPECT_FALSE(nash[4].has_value());
}

}  // namespace

}  // namespace troupe
