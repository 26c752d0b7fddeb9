// Works out a report's numbers.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/json.h"
#include "results/comparison.h"

namespace troupe {

struct ScoreRange {
  double low = 0;
  double high = 1;
};

// What counts as 0 and as 1 when tasks are put together.
struct Scoring {
  // By task. Any other gets the lowest and the highest points of its curves.
  std::map<std::string, ScoreRange> ranges;
  bool lower_is_better = false;
};

// A section for each task and, before them, one for all if any variant has been run on all of
// several. docs/experiments.md has the layout.
Json Summarize(absl::Span<const ComparedTask> tasks, const Scoring& scoring,
               std::vector<std::string>& notes);

// Each run's curve and final score, in the layout that the `marl-eval` package reads.
Json ToMarlEval(absl::Span<const ComparedTask> tasks, const std::string& metric);

}  // namespace troupe
