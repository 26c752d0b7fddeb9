#include "results/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/types/span.h"
#include "core/random.h"

namespace troupe {
namespace {

double Average(absl::Span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<double> Pooled(const Strata& scores) {
  std::vector<double> all;
  for (const std::vector<double>& task : scores) all.insert(all.end(), task.begin(), task.end());
  return all;
}

// Between the two nearest values, in a straight line. Reorders them.
double Quantile(std::vector<double>& values, double share) {
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<int64_t>(place);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

}  // namespace

double Mean(const Strata& scores) {
  double sum = 0;
  for (const std::vector<double>& task : scores) sum += Average(task);
  return sum / static_cast<double>(scores.size());
}

double Median(const Strata& scores) {
  std::vector<double> means(scores.size());
  std::ranges::transform(scores, means.begin(), Average);
  return Quantile(means, 0.5);
}

double InterquartileMean(const Strata& scores) {
  std::vector<double> all = Pooled(scores);
  std::ranges::sort(all);
  const size_t cut = all.size() / 4;
  return Average(absl::MakeSpan(all).subspan(cut, all.size() - 2 * cut));
}

double OptimalityGap(const Strata& scores, double optimum, bool lower_is_better) {
  std::vector<double> shortfalls = Pooled(scores);
  for (double& score : shortfalls)
    score = std::max(lower_is_better ? score - optimum : optimum - score, 0.0);
  return Average(shortfalls);
}

Estimate Bootstrap(const Strata& scores, absl::FunctionRef<double(const Strata&)> statistic,
                   int repetitions) {
  const double value = statistic(scores);
  if (std::ranges::any_of(scores, [](const auto& task) { return task.size() < 2; }))
    return {value, NAN, NAN};
  RandomStream random(/*seed=*/0);
  Strata drawn = scores;
  std::vector<double> values(repetitions);
  for (double& replica : values) {
    for (size_t task = 0; task < scores.size(); ++task) {
      for (double& score : drawn[task]) score = scores[task][random.Below(scores[task].size())];
    }
    replica = statistic(drawn);
  }
  return {value, Quantile(values, 0.025), Quantile(values, 0.975)};
}

}  // namespace troupe
