// Has the learner follow the league: its line-ups, and its orders for snapshots.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <vector>

#include "learner/league/contenders.h"
#include "learner/league/line.h"
#include "learner/league/usher.h"
#include "learner/progress.h"
#include "learner/rounds.h"

namespace troupe {

// The league works on one round's report while the next round is learnt from. Not thread-safe, and
// never used during an update, except that Watch may be.
class Campaign {
 public:
  // All must outlive it. If it is `punctual` it waits for an answer that is late, so that a run
  // repeats.
  Campaign(const RunPlan& plan, Referee referee, Contenders& contenders, Progress& progress,
           LeagueLine& line, bool punctual, std::function<void()> on_lost_pool);

  // Waits for the league, and enters the fixed members that it lacks. Returns false if `stop` came
  // first.
  absl::StatusOr<bool> Open(const std::function<bool()>& stop);

  // Every learner's present policies, and the league's last line-ups.
  std::shared_ptr<const Publication> Publish(float exploration) const;

  // As Usher::Watch.
  Verdicts Watch(Trajectory& round, const Card& card) { return usher_.Watch(round, card); }

  // Once `progress` counts the round. Adds the league's figures to `measurements`.
  absl::Status AfterUpdate(Verdicts verdicts, std::vector<Measurement>& measurements);

  // Enters the last policies if training has finished, and gets fresh standings. Waits for a league
  // that is away only then, and until `stop`.
  void Close(const std::function<bool()>& stop);

 private:
  // Takes in the league's newest answer, and returns what it asks for.
  absl::StatusOr<std::vector<v1::Entrant>> Heed();
  void AddSnapshots(const v1::Order& order, std::vector<v1::Entrant>& entrants) const;
  // OK once all is answered, and otherwise what the league refused or why it was still away at
  // `stop`.
  absl::Status AwaitLeague(const std::function<bool()>& stop);
  int64_t env_steps() const { return progress_.rounds * plan_.round_steps(); }

  const RunPlan& plan_;
  Contenders& contenders_;
  Progress& progress_;
  LeagueLine& line_;
  const bool punctual_;
  const std::function<void()> on_lost_pool_;
  const std::vector<v1::Learner> learners_;
  Usher usher_;

  std::shared_ptr<const Card> card_;
  double pool_size_;  // at first, the least that it can be
  double exploitability_ = NAN;
};

}  // namespace troupe
