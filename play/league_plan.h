// What a league makes of a run, and whether it can work.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "play/run_plan.h"
#include "troupe/v1/league.pb.h"

namespace troupe {

// The main one, and then any exploiters.
std::vector<v1::Learner> LearnersOf(const v1::Config& config);

// The run as one of them sees it: the same rounds, of only its own slots.
RunPlan PlanOfLearner(const RunPlan& plan, const v1::Learner& learner);

// Whether any of them ever goes back to the first weights.
bool Resets(const v1::Config& config);

bool HasExactPayoffs(const RunPlan& plan);

bool HasPythonMembers(const v1::Config& config);

// Refuses settings that cannot work, with a SettingError. Leaves the monitor only the signals that
// opponents cannot move.
absl::Status FitLeague(RunPlan& plan);

// Without its `pool` and its `run`.
v1::Charter CharterOf(const RunPlan& plan);

// Each strategy of one of `league.members`, for each side that it joins.
absl::StatusOr<std::vector<v1::Entrant>> EntrantsOf(const RunPlan& plan, const std::string& member);

}  // namespace troupe
