#include "learner/league/usher.h"

#include <algorithm>

#include "core/league_settings.h"
#include "play/scores.h"

namespace troupe {

void AddResult(const v1::Result& result, Results& results) {
  const auto [known, fresh] = results.try_emplace({result.first(), result.second()}, result);
  if (fresh) return;
  v1::Result& sum = known->second;
  sum.set_games(sum.games() + result.games());
  sum.set_points(sum.points() + result.points());
  sum.set_margin(sum.margin() + result.margin());
}

Usher::Usher(const RunPlan& plan, Referee referee, int learners)
    : plan_(plan),
      referee_(std::move(referee)),
      learners_(learners),
      places_(plan.env.agent_count()),
      playing_(plan.config.rollout().envs()) {
  for (int agent = 0; Membership& place : places_) place = plan.env.Locate(agent++);
}

Verdicts Usher::Watch(Trajectory& round, const Card& card) {
  Verdicts verdicts = {.own = std::vector<Verdicts::Own>(learners_ * plan_.teams.sides.size())};
  const int slots = round.lane_count();

  std::vector<bool> adopted(slots);
  const auto adopt = [&](int slot) {
    if (!adopted[slot]) playing_[slot] = card.BoutOf(slot);
    adopted[slot] = true;
  };
  for (int slot = 0; slot < slots; ++slot) {
    if (playing_[slot] == nullptr || *round.lanes.restarted().Row<uint8_t>(slot) != 0) adopt(slot);
  }

  int64_t episode = 0;
  for (int step = 0; step <= round.steps; ++step) {
    for (int slot = 0; slot < slots; ++slot) {
      const Bout& bout = *playing_[slot];
      Sideline(bout, round.frames, round.row(step, slot));
      if (step == round.steps) continue;
      ClearActions(bout, round.decisions, round.row(step, slot));
      const Ending ending = round.ending(step, slot);
      if (ending == Ending::kNone) continue;
      Sideline(bout, round.finals, episode);
      if (ending != Ending::kAbandoned) Judge(bout, round.episodes, episode, verdicts);
      ++episode;
      adopt(slot);
    }
  }
  return verdicts;
}

void Usher::Judge(const Bout& bout, const Episodes& episodes, int64_t episode, Verdicts& verdicts) {
  const auto own = [&](int team) -> Verdicts::Own& {
    return verdicts.own[bout.learner * plan_.teams.sides.size() + plan_.teams.all[team].side];
  };
  for (int team = 0; team < plan_.teams.size(); ++team) {
    if (!bout.team_learns[team]) continue;
    ++own(team).episodes;
    own(team).returns += MeanReturn(episodes, episode, plan_.teams.all[team].agents);
  }

  const absl::Span<const double> scores = referee_.Scores(episodes, episode);
  v1::Result result;
  result.set_games(1);
  for (const Bout::Pairing& pairing : bout.pairings) {
    result.set_first(pairing.first);
    result.set_second(pairing.second);
    result.set_margin(scores[pairing.first_team] - scores[pairing.second_team]);
    result.set_points(PointsFor(result.margin(), plan_.config.league()));
    AddResult(result, verdicts.results);
    for (const auto& [team, points] : {std::pair(pairing.first_team, result.points()),
                                       {pairing.second_team, 1 - result.points()}}) {
      if (!bout.team_learns[team]) continue;
      ++own(team).games;
      own(team).points += points;
    }
  }
}

void Usher::Sideline(const Bout& bout, Frames& frames, int64_t row) const {
  // The aligned advantage needs an opponent's own. An evaluation match has nobody to align.
  const bool valued =
      plan_.config.algorithm().alignment().beta() > 0 && bout.idle.size() < places_.size();
  auto* active = frames.active().Row<uint8_t>(row);
  for (const int agent : bout.idle)
    active[agent] = valued && active[agent] != 0 ? Frames::kFrozen : 0;
}

// A critic of everyone's actions takes an inactive agent's discrete ones for none, and its
// continuous ones as they are.
void Usher::ClearActions(const Bout& bout, Decisions& decisions, int64_t row) const {
  for (const int agent : bout.idle) {
    const auto [group, member] = places_[agent];
    const ActionSpace& space = plan_.env.groups[group].action;
    if (space.continuous())
      std::fill_n(decisions.action(group).Row<float>(row) + int64_t{member} * space.size(),
                  space.size(), 0.0F);
  }
}

}  // namespace troupe
