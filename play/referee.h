// What each team scored in an episode.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/teams.h"
#include "core/trajectory.h"

namespace troupe {

class Referee {
 public:
  // `score` is as in league_config.proto. An error is a SettingError.
  static absl::StatusOr<Referee> For(const std::string& score, const EnvSpec& spec,
                                     const Teams& teams);

  // Less their handicaps. The result lasts until the next call.
  absl::Span<const double> Scores(const Episodes& episodes, int64_t episode);

 private:
  Referee() = default;

  bool by_return_ = true;
  // Each team scores the mean of these returns or metrics, or else 0.
  std::vector<std::vector<int>> columns_;
  std::vector<double> handicaps_;
  std::vector<double> scores_;
};

}  // namespace troupe
