// What the monitor's settings come to, for the learner, the monitor and the commands alike.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

// The Kolmogorov-Smirnov statistic above which KSWIN raises an alarm.
double KswinThreshold(const v1::PprConfig& config);

// What the schema cannot check. Errors are SettingErrors, of keys within `section`.
absl::Status CheckMonitor(const v1::MonitorConfig& config, std::string_view section);

// As users write it.
std::string NameOf(v1::DetectorName detector);

// Unspecified for a name that starts with no kind's.
v1::SignalKind KindOf(std::string_view signal);
bool Watches(const v1::MonitorConfig& config, v1::SignalKind kind);

// Whether a change alters what is learnt.
bool Responds(const v1::MonitorConfig& config);
// The same for any two that differ only in what cannot alter what is learnt.
v1::MonitorConfig BearingOnTraining(v1::MonitorConfig config);

}  // namespace troupe
