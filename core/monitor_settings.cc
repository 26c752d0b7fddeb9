#include "core/monitor_settings.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "core/setting_error.h"
#include "core/settings.h"

namespace troupe {
namespace {

// That two samples of one continuous distribution, of `size` values each, have a statistic of at
// least gap / size: 2 sum over k of (-1)^(k+1) C(2 size, size - k gap) / C(2 size, size).
double ChanceOfGap(int size, int gap) {
  double chance = 0;
  double ratio = 1;
  for (int shift = 1; shift <= size; ++shift) {
    ratio *= static_cast<double>(size - shift + 1) / (size + shift);
    if (shift % gap == 0) chance += (shift / gap % 2 == 1 ? 2 : -2) * ratio;
  }
  return chance;
}

}  // namespace

double KswinThreshold(const v1::PprConfig& config) {
  const int size = config.test_size();
  if (!config.exact_test()) return std::sqrt(-std::log(config.alpha()) / size);
  // `river` also wants a statistic above 0.1.
  int gap = size / 10 + 1;
  while (gap <= size && ChanceOfGap(size, gap) > config.alpha()) ++gap;
  return (gap - 0.5) / size;
}

absl::Status CheckMonitor(const v1::MonitorConfig& config, std::string_view section) {
  const v1::PprConfig& ppr = config.ppr();
  const std::string key = JoinKey(section, "ppr");
  if (ppr.window() < 2 * ppr.test_size())
    return SettingError(key, key, ".window must be at least twice test_size, which is ",
                        ppr.test_size());
  if (KswinThreshold(ppr) >= 1)
    return SettingError(key, "PPR could never raise an alarm; raise ", key, ".test_size or ", key,
                        ".alpha");

  if (config.signals().empty() && Responds(config)) {
    const std::string signals = JoinKey(section, "signals");
    return SettingError(signals, "with no ", signals, " there is never a change to respond to");
  }
  return absl::OkStatus();
}

std::string NameOf(v1::DetectorName detector) {
  return ChoiceName(*v1::DetectorName_descriptor()->FindValueByNumber(detector));
}

v1::SignalKind KindOf(std::string_view signal) {
  v1::SignalKind kind = v1::SIGNAL_KIND_UNSPECIFIED;
  const std::string word = absl::AsciiStrToUpper(signal.substr(0, signal.find('/')));
  return v1::SignalKind_Parse("SIGNAL_KIND_" + word, &kind) ? kind : v1::SIGNAL_KIND_UNSPECIFIED;
}

bool Watches(const v1::MonitorConfig& config, v1::SignalKind kind) {
  return std::ranges::count(config.signals(), kind) > 0;
}

bool Responds(const v1::MonitorConfig& config) {
  const v1::ResponseConfig& response = config.response();
  return response.drop_replay() || response.reset_optimizers() || response.reset_normalizers() ||
         response.exploration() > 0 || response.entropy_weight() > 0;
}

v1::MonitorConfig BearingOnTraining(v1::MonitorConfig config) {
  if (!Responds(config)) {
    config.Clear();
    BindSettings(Json(), "", {&config}).IgnoreError();  // the defaults are valid
  }
  config.clear_beside();
  config.clear_record();
  config.clear_keep();
  return config;
}

}  // namespace troupe
