#include "cli/progress_bar.h"

#include <unistd.h>

#include <cstdio>

#include "absl/strings/str_cat.h"

#include "absl/time/clock.h"
#include "core/log.h"
#include "core/progress_text.h"

namespace troupe {
ProgressBar::ProgressBar() : terminal_(isatty(STDERR_FILENO) != 0 && !LogIsJson()) {}

ProgressBar::~ProgressBar() {
  if (terminal_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::Show(const v1::GetStatusResponse& status) {
  if (terminal_) {
    constexpr int kWidth = 16;
    std::string bar;
    for (int cell = 1; cell <= kWidth; ++cell)
      bar += cell <= FractionDone(status) * kWidth ? "█" : "░";
    // With wrapping turned off, a narrow terminal cuts the line short and it still redraws in
    // place.
    const std::string line =
        absl::StrCat("\r\033[?7l", bar, " ", DescribeProgress(status), "\033[K\033[?7h");
    std::fputs(line.c_str(), stderr);
  } else if (status.env_steps() > 0 && absl::Now() >= next_line_) {
    LogInfo(DescribeProgress(status));
    next_line_ = absl::Now() + absl::Seconds(10);
  }
}

}  // namespace troupe
