#include "core/change.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "core/monitor_settings.h"
#include "troupe/v1/monitor.pb.h"

namespace troupe {

Json ChangeToJson(const v1::Alarm& alarm) {
  const auto figure = [&](double value) {
    return alarm.has_shift() && absl::SimpleAtod(absl::StrFormat("%.7g", value), &value)
               ? Json(value)
               : Json();
  };
  return {{"env_steps", alarm.raised().env_steps()},
          {"episode", alarm.raised().episode()},
          {"signal", alarm.signal()},
          {"detector", NameOf(alarm.detector())},
          {"onset_env_steps", alarm.onset().env_steps()},
          {"onset_episode", alarm.onset().episode()},
          {"before", figure(alarm.shift().before())},
          {"after", figure(alarm.shift().after())},
          {"deviations", figure(alarm.shift().deviations())}};
}

std::string DescribeShift(const Json& change) {
  const auto signal = change["signal"].get<std::string>();
  if (!change["before"].is_number() || !change["after"].is_number() ||
      !change["deviations"].is_number())
    return signal + " changed";
  const auto deviations = change["deviations"].get<double>();
  return absl::StrFormat(
      "%s %s from %.4g to %.4g (%s standard deviations)", signal, deviations < 0 ? "fell" : "rose",
      change["before"].get<double>(), change["after"].get<double>(),
      std::abs(deviations) > 1000 ? "over 1,000" : absl::StrFormat("%.1f", std::abs(deviations)));
}

std::string DescribeChange(const Json& change) {
  return absl::StrFormat("%s, beginning at step %d and found at step %d", DescribeShift(change),
                         change["onset_env_steps"].get<int64_t>(),
                         change["env_steps"].get<int64_t>());
}

}  // namespace troupe
