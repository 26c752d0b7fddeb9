// Training's progress, on standard error.
#pragma once

#include "absl/time/time.h"
#include "troupe/v1/learner.pb.h"

namespace troupe {

// On a terminal, one line that is redrawn. Elsewhere, a plain line every ten seconds.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  // Wipes the bar, for the results to take its place.
  ~ProgressBar();

  void Show(const v1::GetStatusResponse& status);

 private:
  bool terminal_;
  absl::Time next_line_ = absl::InfinitePast();
};

}  // namespace troupe
