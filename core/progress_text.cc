#include "core/progress_text.h"

#include <map>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace troupe {

std::string Clock(double seconds) {
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < 3600) return absl::StrFormat("%d:%02d", whole / 60, whole % 60);
  return absl::StrFormat("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

double FractionDone(const v1::GetStatusResponse& status) {
  return static_cast<double>(status.env_steps()) / static_cast<double>(status.final_steps());
}

std::string DescribeProgress(const v1::GetStatusResponse& status) {
  const auto done = static_cast<double>(status.env_steps());
  const auto total = static_cast<double>(status.final_steps());
  std::string text =
      absl::StrFormat("%3d%%  %s/%s steps", static_cast<int>(100 * FractionDone(status)),
                      Abbreviate(done), Abbreviate(total));
  if (const double rate = status.steps_per_second();
      rate > 0 && done < total && !status.stalled()) {
    absl::StrAppend(&text, "  ", Abbreviate(rate), " steps/s  ", Clock((total - done) / rate),
                    " left");
  }
  if (status.actors().empty() && done < total) absl::StrAppend(&text, "  waiting for actors");
  if (status.has_evaluation_return())
    absl::StrAppendFormat(&text, "  evaluation %.2f", status.evaluation_return());
  if (!status.has_return_mean()) return text;
  absl::StrAppend(&text, "  return");
  const std::map<std::string, double> returns(status.policy_returns().begin(),
                                              status.policy_returns().end());
  for (const auto& [policy, value] : returns) {
    absl::StrAppendFormat(&text, "%s %.2f", returns.size() > 1 ? " " + policy : "", value);
  }
  return text;
}

std::string Abbreviate(double count) {
  if (count < 999.5) return absl::StrFormat("%.0f", count);
  std::string_view units = "kMGTP";
  count /= 1000;
  while (count >= 999.5 && units.size() > 1) {
    count /= 1000;
    units.remove_prefix(1);
  }
  const int decimals = static_cast<int>(count < 99.95) + static_cast<int>(count < 9.995);
  return absl::StrFormat("%.*f%c", decimals, count, units.front());
}

}  // namespace troupe
