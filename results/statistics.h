// The aggregates and intervals of "Deep Reinforcement Learning at the Edge of the Statistical
// Precipice" (Agarwal et al., 2021), as the `rliable` package defines them.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"

namespace troupe {

// [task][run]. No task is empty.
using Strata = std::vector<std::vector<double>>;

// Of the tasks' means.
double Mean(const Strata& scores);
double Median(const Strata& scores);

// The mean of the middle half of all the runs.
double InterquartileMean(const Strata& scores);

// How far the runs fall short of `optimum`, on average. Those beyond it count as 0.
double OptimalityGap(const Strata& scores, double optimum, bool lower_is_better);

struct Estimate {
  double value = 0;
  // A 95% interval. NaN if some task has only one run, which says nothing of the spread.
  double low = 0;
  double high = 0;
};

// A percentile bootstrap that draws each task's runs again from that task. Scores of one shape
// always get the same draws, so a report repeats exactly, and a curve's band is smooth.
Estimate Bootstrap(const Strata& scores, absl::FunctionRef<double(const Strata&)> statistic,
                   int repetitions);

}  // namespace troupe
