// Sorts runs into what is being compared, and on what.
#pragma once

#include <string>
#include <vector>

#include "results/run_record.h"

namespace troupe {

// Runs of one task that differ only in their seeds.
struct Variant {
  // Its algorithm, and how it differs from the task's other variants of that algorithm. Those of
  // different tasks count as one method if their labels are the same.
  std::string label;
  std::vector<RunRecord> runs;  // by seed
};

// One environment, with one set of parameters.
struct ComparedTask {
  std::string label;
  bool evaluated = false;  // its curves are of evaluations, because every run has them
  std::vector<std::string> differences;  // the keys on which its variants disagree
  std::vector<Variant> variants;

  const Curve& CurveOf(const RunRecord& run) const {
    return evaluated ? run.evaluation : run.training;
  }
};

// A run that would skew its variant is left out, with a line in `notes`: a second one of the same
// seed, or an unfinished one among finished ones.
std::vector<ComparedTask> Compare(std::vector<RunRecord> runs, std::vector<std::string>& notes);

}  // namespace troupe
