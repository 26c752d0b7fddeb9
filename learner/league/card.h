// Who plays in a round, as the league has said.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "troupe/v1/league.pb.h"

namespace troupe {

// One of the league's matches, and what follows from it.
struct Bout {
  // Two teams whose scores are compared, and who plays each. The first comes first.
  struct Pairing {
    int first_team;
    int second_team;
    int64_t first;
    int64_t second;
  };

  int learner;  // whose slots it has
  int end_slot;
  v1::Match match;
  std::vector<int> idle;  // the agents whose decisions are not learnt from
  std::vector<Pairing> pairings;
  std::vector<bool> team_learns;
};

struct Card {
  // Trusts nothing in `answer`. Leaves `weights` to be filled in.
  static absl::StatusOr<Card> From(const v1::ConsultResponse& answer, const v1::Charter& charter);

  const std::shared_ptr<const Bout>& BoutOf(int slot) const;

  std::vector<std::shared_ptr<const Bout>> bouts;  // in the order of their slots
  std::map<int64_t, v1::Member> members;
  std::map<std::string, std::shared_ptr<const std::string>> weights;  // by hash
};

}  // namespace troupe
