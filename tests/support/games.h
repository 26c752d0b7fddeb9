// Small games with known optima, and the means to play any game without a learner.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "envs/environment.h"
#include "play/policy.h"
#include "play/run_plan.h"

namespace troupe {

// Two agents take turns, twice each. An agent sees one of three cues, as bytes, and acts in two
// parts. The first must be the cue, with one wrong choice masked, and the second whether the cue is
// 0. Each right part pays 0.5 on the following step. The game then terminates. The best return
// is 2.
std::unique_ptr<Environment> MakeTurnGame();

// One agent is shown a target of 3, 4 or 5, and pays its action's distance from it. Actions lie in
// [2, 6], and Step fails on one that does not. Episodes are truncated after 3 steps.
std::unique_ptr<Environment> MakeAimGame();

// Two scouts see a small image with a cue in it, and two more bytes. An action has a discrete part,
// which pays 1 if it is the cue, and a continuous one, which pays its distance from the cue. The
// second scout dies, is cut short and comes back at random. Episodes end either way within 9 steps.
std::unique_ptr<Environment> MakeScoutGame();
// The same, but the second part is one of 0 to 3.
std::unique_ptr<Environment> MakeDiscreteScoutGame();

absl::StatusOr<RunPlan> PlanFromYaml(const std::string& yaml);

// A plan for `spec`, which need not be registered. `yaml` has the settings other than `env`.
RunPlan PlanFor(const EnvSpec& spec, const std::string& yaml);

// One untrained policy for each group, with recurrent state and an agent id.
LineUp RandomLineUp(const EnvSpec& spec);

// 0 to count - 1.
std::vector<int> FirstSlots(int count);

// Puts whole rounds of different slots together in slot order, as the learner does.
void Assemble(const std::vector<Trajectory>& pieces, Trajectory& round);

// Every column's bytes, to compare.
std::vector<std::string> Bytes(const Trajectory& trajectory);

}  // namespace troupe
