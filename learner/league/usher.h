// Knows who sits in each slot, from the cards and from when episodes begin.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "learner/league/card.h"
#include "play/referee.h"
#include "play/run_plan.h"

namespace troupe {

using Results = std::map<std::pair<int64_t, int64_t>, v1::Result>;  // by their first and second

void AddResult(const v1::Result& result, Results& results);

// What came of a round's episodes.
struct Verdicts {
  // Of one learner on one side.
  struct Own {
    double episodes = 0;
    double returns = 0;
    double games = 0;  // against anyone but itself
    double points = 0;
  };

  Results results;
  std::vector<Own> own;  // [learner][side]
};

// Not thread-safe.
class Usher {
 public:
  // `plan` must outlive it.
  Usher(const RunPlan& plan, Referee referee, int learners);

  // Of each round in turn, before its transitions are closed. It makes the agents who do not learn
  // inactive and clears their actions, so to every algorithm they are a part of the environment.
  // Where advantages are aligned, it marks them Frames::kFrozen instead.
  Verdicts Watch(Trajectory& round, const Card& card);

 private:
  void Judge(const Bout& bout, const Episodes& episodes, int64_t episode, Verdicts& verdicts);
  void Sideline(const Bout& bout, Frames& frames, int64_t row) const;
  void ClearActions(const Bout& bout, Decisions& decisions, int64_t row) const;

  const RunPlan& plan_;
  Referee referee_;
  int learners_;
  std::vector<Membership> places_;                    // [agent]
  std::vector<std::shared_ptr<const Bout>> playing_;  // [slot]
};

}  // namespace troupe
