// How far a run has come, across all the learners that have worked on it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/spaces.h"
#include "core/trajectory.h"

namespace troupe {

namespace v1 {
class Standings;
}

struct Progress {
  static constexpr int64_t kRecentEpisodes = 1000;

  explicit Progress(const EnvSpec& spec) : recent(spec) {}

  // Counts a round that has been learnt from.
  void AddRound(const Episodes& ended);

  int64_t rounds = 0;
  int64_t episodes = 0;
  double wall_seconds = 0;  // from each learner's first lease to its last update
  Episodes recent;          // the last kRecentEpisodes, oldest first

  std::string detectors;         // their state, as the monitor last gave it
  std::string regime;            // a hash of the settings that they last saw training with
  int64_t response_rounds = 0;   // `rounds` at the last response to a change, or 0
  int64_t unsettled_rounds = 0;  // rounds up to this may show the learner's own doing

  std::string pool;                                // the name of the league's, or empty
  std::shared_ptr<const v1::Standings> standings;  // its latest, which no checkpoint holds
};

}  // namespace troupe
