#include "learner/league/card.h"

#include <algorithm>
#include <set>

#include "core/league_settings.h"
#include "core/status.h"

namespace troupe {
namespace {

bool IsSound(const v1::Match& match, int learner, const Card& card, const v1::Charter& charter) {
  if (match.players_size() != charter.agents_size() || match.learns_size() != charter.agents_size())
    return false;
  const int sides = charter.sides_size();
  for (const v1::Team& team : charter.teams()) {
    for (const int agent : team.agents()) {
      const int64_t player = match.players(agent);
      const bool exists = Live::Is(player) ? player >= -int64_t{sides} * charter.learners_size()
                                           : card.members.contains(player);
      if (!exists || (match.learns(agent) && player != Live{learner, team.side()}.Player(sides)))
        return false;
    }
  }
  return true;
}

Bout MakeBout(const v1::Match& match, int learner, int end_slot, const v1::Charter& charter) {
  Bout bout = {learner, end_slot, match};
  std::vector<std::set<int64_t>> players;
  for (const v1::Team& team : charter.teams()) {
    players.emplace_back();
    for (const int agent : team.agents()) {
      players.back().insert(match.players(agent));
      if (!match.learns(agent)) bout.idle.push_back(agent);
    }
    bout.team_learns.push_back(
        std::ranges::all_of(team.agents(), [&](int agent) { return match.learns(agent); }));
  }

  // In training only the learner's own results count, and in an evaluation only the members'.
  const bool evaluation = std::ssize(bout.idle) == charter.agents_size();
  for (int early = 0; early < charter.teams_size(); ++early) {
    for (int late = early + 1; late < charter.teams_size(); ++late) {
      if (!evaluation && !bout.team_learns[early] && !bout.team_learns[late]) continue;
      for (const int64_t first : players[early]) {
        for (const int64_t second : players[late]) {
          if (first != second && !(evaluation && (Live::Is(first) || Live::Is(second))))
            bout.pairings.push_back({early, late, first, second});
        }
      }
    }
  }
  return bout;
}

}  // namespace

absl::StatusOr<Card> Card::From(const v1::ConsultResponse& answer, const v1::Charter& charter) {
  Card card{.members = {answer.members().begin(), answer.members().end()}};
  int learner = 0;
  int slot = 0;
  int learners_end = charter.learners(0).slots();
  for (const v1::Match& match : answer.matches()) {
    if (slot == learners_end && learner + 1 < charter.learners_size())
      learners_end += charter.learners(++learner).slots();
    if (match.slots() < 1 || match.slots() > learners_end - slot ||
        !IsSound(match, learner, card, charter))
      return InvalidArgument("the league's match for slot ", slot, " makes no sense");
    slot += match.slots();
    card.bouts.push_back(std::make_shared<const Bout>(MakeBout(match, learner, slot, charter)));
  }
  if (slot != charter.config().rollout().envs())
    return InvalidArgument("the league's matches leave slot ", slot, " out");
  return card;
}

const std::shared_ptr<const Bout>& Card::BoutOf(int slot) const {
  return *std::ranges::upper_bound(bouts, slot, {}, &Bout::end_slot);
}

}  // namespace troupe
