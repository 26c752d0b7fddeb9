#include "play/referee.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/setting_error.h"

namespace troupe {

absl::StatusOr<Referee> Referee::For(const std::string& score, const EnvSpec& spec,
                                     const Teams& teams) {
  const auto column_of = [&](const std::string& metric) {
    return static_cast<int>(std::ranges::find(spec.metrics, metric) - spec.metrics.begin());
  };
  const auto none = static_cast<int>(spec.metrics.size());
  Referee referee;
  referee.by_return_ = absl::EqualsIgnoreCase(score, "return");
  if (!referee.by_return_ && column_of(score) == none) {
    std::vector<std::string> known = {"return"};
    std::ranges::copy_if(spec.metrics, std::back_inserter(known), [&](const std::string& metric) {
      return !metric.starts_with(score + "/");
    });
    return SettingError("league.score", "no metric, and no number in `info`, is called \"", score,
                        "\" (list one that is rare under env.metrics); ", Suggest(score, known));
  }

  const bool by_agent = column_of(absl::StrCat(score, "/", spec.agent_count() - 1)) != none;
  for (const Team& team : teams.all) {
    std::vector<int>& columns = referee.columns_.emplace_back();
    for (const int agent : team.agents) {
      if (referee.by_return_ || by_agent)
        columns.push_back(referee.by_return_ ? agent : column_of(absl::StrCat(score, "/", agent)));
    }
    // A metric of the whole game counts for the first team.
    if (columns.empty() && referee.handicaps_.empty()) columns.push_back(column_of(score));
    if (std::ranges::count(columns, none) > 0 && !referee.by_return_)
      return SettingError("league.score", score, " is not recorded for every agent of ", team.name);
    referee.handicaps_.push_back(team.handicap);
  }
  referee.scores_.resize(teams.all.size());
  return referee;
}

absl::Span<const double> Referee::Scores(const Episodes& episodes, int64_t episode) {
  const auto* values = (by_return_ ? episodes.returns() : episodes.metrics()).Row<float>(episode);
  for (size_t team = 0; team < scores_.size(); ++team) {
    double sum = 0;
    for (const int column : columns_[team]) sum += values[column];
    scores_[team] = sum / std::max<double>(1, std::ssize(columns_[team])) - handicaps_[team];
  }
  return scores_;
}

}  // namespace troupe
