// A command's progress, on standard error.
#pragma once

#include <string_view>

#include "absl/time/time.h"

namespace troupe {

// On a terminal, one line that is redrawn. Elsewhere, a plain line every ten seconds.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  // Wipes the bar, for the results to take its place.
  ~ProgressBar();

  bool redraws() const { return terminal_; }

  void Show(double fraction_done, std::string_view text);

 private:
  bool terminal_;
  absl::Time next_line_ = absl::InfinitePast();
};

}  // namespace troupe
