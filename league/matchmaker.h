// Shares a round's slots out among line-ups.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "core/random.h"
#include "league/pool.h"
#include "troupe/v1/league.pb.h"

namespace troupe::league {

// Each learner's slots go to a few line-ups, in which its teams take turns. While the payoff table
// has `gaps`, some of the main learner's go to evaluation matches.
std::vector<v1::Match> MakeMatches(const Pool& pool, absl::Span<const PayoffTable::Pair> gaps,
                                   RandomStream random);

}  // namespace troupe::league
