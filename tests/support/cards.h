// Line-ups as a league would give them, made by hand.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "core/league_settings.h"
#include "learner/league/card.h"
#include "play/league_plan.h"
#include "play/policy.h"
#include "tests/support/testing.h"

namespace troupe {

// Each match is its slots and a player for each agent. Member n is the script always:n-1, and every
// live player learns.
inline v1::ConsultResponse AnswerOf(
    const std::vector<std::pair<int, std::vector<int64_t>>>& matches) {
  v1::ConsultResponse answer;
  for (const auto& [slots, players] : matches) {
    v1::Match& match = *answer.add_matches();
    match.set_slots(slots);
    for (const int64_t player : players) {
      match.add_players(player);
      match.add_learns(Live::Is(player));
      if (!Live::Is(player))
        (*answer.mutable_members())[player].set_script(absl::StrCat("always:", player - 1));
    }
  }
  return answer;
}

// What an actor would make of a card of scripts. The learner has the seats `live`.
inline Programme ProgrammeOf(const Card& card, const LineUp& live) {
  std::map<int, LineUp> line_ups;
  for (const std::shared_ptr<const Bout>& bout : card.bouts) {
    for (const int64_t player : bout->match.players())
      line_ups[bout->end_slot].push_back(
          Live::Is(player) ? Seat{.learner = 0}
                           : Must(ScriptedSeat(card.members.at(player).script(), {})));
  }
  Programme programme(live);
  programme.draw = [line_ups](int slot, RandomStream /*random*/) -> const LineUp& {
    return line_ups.upper_bound(slot)->second;
  };
  return programme;
}

}  // namespace troupe
