#include "envs/social/commons_scripts.h"

#include <algorithm>

#include "envs/social/cheapest.h"

namespace troupe::social {
namespace {

bool Zaps(const Commons& commons, Script script, const Commons::Player& self) {
  if (!self.ready() || (script != Script::kDefectAndZap && script != Script::kTitForTat))
    return false;
  const Commons::Beam beam = commons.BeamOf(self);
  return std::ranges::any_of(commons.players(), [&](const Commons::Player& other) {
    return other.present() && (other.greedy || script == Script::kDefectAndZap) &&
           std::ranges::count(beam.span(), other.place) > 0;
  });
}

}  // namespace

int ScriptedAction(const Commons& commons, Script script, int player, RandomStream& random) {
  const Commons::Player& self = commons.players()[player];
  if (!self.present()) return Commons::kStay;
  if (Zaps(commons, script, self)) return Commons::kZap;

  const bool defects = script == Script::kDefect || script == Script::kDefectAndZap;
  const auto has_apple = [&](int place) { return (commons.cell(place) & Commons::kApple) != 0; };
  const auto wants = [&](int place) { return defects || commons.IsSpare(place); };
  const auto cost = [&](int action) {
    constexpr int kFar = Commons::kRows + Commons::kColumns;
    const int place = self.Destination(action);
    if (action == Commons::kStay) return kFar + 1;  // only if it is hemmed in
    const bool blocked = (commons.cell(place) & (Commons::kWall | Commons::kPlayer)) != 0;
    if (blocked || (has_apple(place) && !wants(place))) return kFar + 2;
    int nearest = kFar;
    for (const int soil : Commons::Soil()) {
      if (has_apple(soil) && wants(soil))
        nearest = std::min(nearest, Commons::Distance(place, soil));
    }
    return nearest;
  };
  return Cheapest(Commons::kStepRight + 1, cost, random);
}

}  // namespace troupe::social
