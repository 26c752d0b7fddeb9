#include "monitor/detector.h"

#include "monitor/cusum.h"
#include "monitor/ppr.h"

namespace troupe {

v1::Mark Sample::mark() const {
  v1::Mark mark;
  mark.set_episode(episode);
  mark.set_env_steps(env_steps);
  return mark;
}

std::unique_ptr<Detector> MakeDetector(v1::DetectorName name, const v1::MonitorConfig& config,
                                       Direction direction, v1::DetectorState& state) {
  switch (name) {
    case v1::DETECTOR_NAME_PPR:
      return std::make_unique<Ppr>(config.ppr(), Ppr::Tested::kVariance, *state.mutable_ppr());
    case v1::DETECTOR_NAME_SMA_KSWIN:
      return std::make_unique<Ppr>(config.ppr(), Ppr::Tested::kAverage, *state.mutable_ppr());
    case v1::DETECTOR_NAME_KSWIN:
      return std::make_unique<Ppr>(config.ppr(), Ppr::Tested::kReturn, *state.mutable_ppr());
    default:
      return std::make_unique<Cusum>(config.cusum(), direction, *state.mutable_cusum());
  }
}

v1::Alarm AlarmOf(const Detector& detector, v1::DetectorName name, const std::string& signal,
                  const Sample& sample) {
  v1::Alarm alarm;
  alarm.set_signal(signal);
  alarm.set_detector(name);
  *alarm.mutable_onset() = *alarm.mutable_raised() = sample.mark();
  detector.Explain(alarm);
  return alarm;
}

}  // namespace troupe
