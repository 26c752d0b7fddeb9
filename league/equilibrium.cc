#include "league/equilibrium.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <utility>

namespace troupe::league {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

Vector Softmax(const Vector& logits) {
  const Vector weights = (logits.array() - logits.maxCoeff()).max(-100).exp();
  return weights / weights.sum();
}

// Both players' logits, and how far they are from t x = A q and t y = -A' p.
struct Point {
  Point(const Matrix& game, double t, Vector row_logits, Vector column_logits)
      : temperature(t),
        x(std::move(row_logits)),
        y(std::move(column_logits)),
        p(Softmax(x)),
        q(Softmax(y)),
        row_error(t * x - game * q),
        column_error(t * y + game.transpose() * p) {}

  double error() const { return std::hypot(row_error.norm(), column_error.norm()); }

  double temperature;
  Vector x;
  Vector y;
  Vector p;
  Vector q;
  Vector row_error;
  Vector column_error;
};

// The strategies that are played enough to bear on a step, and the softmax's Jacobian among them.
struct Support {
  explicit Support(const Vector& shares) {
    for (Eigen::Index i = 0; i < shares.size(); ++i) {
      if (shares[i] > 1e-13) members.push_back(i);
    }
    const Vector own = shares(members);
    jacobian = Matrix(own.asDiagonal()) - own * own.transpose();
  }

  std::vector<Eigen::Index> members;
  Matrix jacobian;
};

Point NewtonStep(const Matrix& game, const Point& from) {
  const double t = from.temperature;
  const Support rows(from.p);
  const Support columns(from.q);
  const Eigen::Index m = std::ssize(rows.members);
  const Eigen::Index n = std::ssize(columns.members);
  const Matrix rows_pull =
      Matrix(game(rows.members, Eigen::placeholders::all)).transpose() * rows.jacobian;
  const Matrix columns_pull =
      Matrix(game(Eigen::placeholders::all, columns.members)) * columns.jacobian;

  Matrix system = t * Matrix::Identity(m + n, m + n);
  system.topRightCorner(m, n) = -columns_pull(rows.members, Eigen::placeholders::all);
  system.bottomLeftCorner(n, m) = rows_pull(columns.members, Eigen::placeholders::all);
  Vector errors(m + n);
  errors << from.row_error(rows.members), from.column_error(columns.members);
  const Vector step = system.partialPivLu().solve(-errors);
  const Vector dx = (columns_pull * step.tail(n) - from.row_error) / t;
  const Vector dy = -(rows_pull * step.head(m) + from.column_error) / t;

  for (int halvings = 0;; ++halvings) {
    const double length = std::ldexp(1.0, -halvings);
    Point to(game, t, from.x + length * dx, from.y + length * dy);
    if (to.error() < (1 - length / 100) * from.error() || halvings == 30) return to;
  }
}

}  // namespace

// That equilibrium is the limit of the logit equilibria as the temperature falls, and each of those
// is found from the one before.
Equilibrium Solve(const std::vector<double>& payoffs, int rows) {
  constexpr int kCoolings =
      11;  // to 6e-6, which times the log of 512 strategies is the most to gain
  constexpr int kMostSteps = 100;
  Matrix game =
      Eigen::Map<const Matrix>(payoffs.data(), std::ssize(payoffs) / rows, rows).transpose();
  const double range = game.maxCoeff() - game.minCoeff();
  game = (game.array() - game.mean()) / (range > 0 ? range : 1);

  Point point(game, 1, Vector::Zero(game.rows()), Vector::Zero(game.cols()));
  for (int cooling = 0; cooling < kCoolings; ++cooling) {
    point = Point(game, point.temperature / 3, point.x, point.y);
    for (int step = 0; step < kMostSteps && point.error() > 1e-4 * point.temperature; ++step)
      point = NewtonStep(game, point);
  }
  return {{point.p.begin(), point.p.end()}, {point.q.begin(), point.q.end()}};
}

}  // namespace troupe::league
