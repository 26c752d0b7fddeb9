#include "league/ratings.h"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace troupe::league {
namespace {

using Vector = Eigen::VectorXd;

constexpr double kEloPerUnit = 400 / std::numbers::ln10;
// The precision of a Gaussian whose deviation is 1,000 Elo.
constexpr double kPrior = kEloPerUnit * kEloPerUnit / 1e6;

}  // namespace

Ratings Rate(int players, absl::Span<const Meeting> meetings, absl::Span<const int> asked) {
  constexpr int kMostSteps = 100;
  Vector strengths = Vector::Zero(players);
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> curvature;
  for (int step = 0; step < kMostSteps; ++step) {
    Vector slope = -kPrior * strengths;
    std::vector<Eigen::Triplet<double>> terms;
    terms.reserve(players + 3 * meetings.size());
    for (int player = 0; player < players; ++player) terms.emplace_back(player, player, kPrior);
    for (const auto& [a, b, games, win_rate] : meetings) {
      const double expected = 1 / (1 + std::exp(strengths[b] - strengths[a]));
      slope[a] += games * (win_rate - expected);
      slope[b] -= games * (win_rate - expected);
      const double information = games * expected * (1 - expected);
      terms.insert(terms.end(), {{a, a, information},
                                 {b, b, information},
                                 {std::max(a, b), std::min(a, b), -information}});
    }
    Eigen::SparseMatrix<double> lower(players, players);
    lower.setFromTriplets(terms.begin(), terms.end());
    if (step == 0) curvature.analyzePattern(lower);
    curvature.factorize(lower);
    const Vector change = curvature.solve(slope);

    // Newton's step is safe while no difference moves by much more than 1.
    double largest = 0;
    for (const Meeting& meeting : meetings)
      largest = std::max(largest, std::abs(change[meeting.player] - change[meeting.opponent]));
    strengths += change / std::max(1.0, largest / 2);
    if (largest < 1e-7) break;
  }

  Ratings ratings;
  for (const double strength : strengths)
    ratings.elo.push_back(kEloPerUnit * (strength - strengths[0]));
  Vector mean = Vector::Zero(players);
  for (const int player : asked) mean[player] = 1.0 / static_cast<double>(asked.size());
  for (const int player : asked) {
    const Vector contrast = Vector::Unit(players, player) - mean;
    ratings.errors.push_back(kEloPerUnit * std::sqrt(contrast.dot(curvature.solve(contrast))));
  }
  return ratings;
}

}  // namespace troupe::league
