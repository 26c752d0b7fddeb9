#include "cli/progress_bar.h"

#include <unistd.h>

#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/log.h"

namespace troupe {
ProgressBar::ProgressBar() : terminal_(isatty(STDERR_FILENO) != 0 && !LogIsJson()) {}

ProgressBar::~ProgressBar() {
  if (terminal_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::Show(double fraction_done, std::string_view text) {
  if (terminal_) {
    constexpr int kWidth = 16;
    std::string bar;
    for (int cell = 1; cell <= kWidth; ++cell) bar += cell <= fraction_done * kWidth ? "█" : "░";
    // With wrapping turned off, a narrow terminal cuts the line short and it still redraws in
    // place.
    const std::string line = absl::StrCat("\r\033[?7l", bar, " ", text, "\033[K\033[?7h");
    std::fputs(line.c_str(), stderr);
  } else if (absl::Now() >= next_line_) {
    LogInfo(text);
    next_line_ = absl::Now() + absl::Seconds(10);
  }
}

}  // namespace troupe
