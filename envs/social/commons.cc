#include "envs/social/commons.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

namespace troupe::social {
namespace {

constexpr int kCooldown = 2;
constexpr int kAbsence = 4;
constexpr int kBeamLength = 3;
// An empty cell's chance in a step, by the apples within a radius of 2.
constexpr std::array kRegrowth = {0.0F, 0.0025F, 0.005F, 0.025F};
constexpr int kPlenty = kRegrowth.size() - 1;

struct Map {
  std::array<uint8_t, Commons::kPlaces> cells{};
  std::vector<int> soil;
  std::array<uint8_t, Commons::kPlaces> number{};  // of a place in `soil`
  std::vector<uint64_t> neighbours;                // of each of `soil`, as bits
  std::vector<int> spawns;
};

Map Survey() {
  constexpr auto kAt = Commons::PlaceOf;
  constexpr std::array kPatches = {kAt(3, 8),  kAt(3, 15), kAt(8, 3),
                                   kAt(8, 20), kAt(1, 1),  kAt(1, 22)};
  Map map;
  for (int row = 0; row < Commons::kRows; ++row) {
    for (int column = 0; column < Commons::kColumns; ++column) {
      const int place = kAt(row, column);
      const int from_side = std::min(column, Commons::kColumns - 1 - column);
      const auto is_near = [&](int centre) { return Commons::Distance(place, centre) <= 2; };
      if (row == 0 || row == Commons::kRows - 1 || from_side == 0) {
        map.cells[place] = Commons::kWall;
      } else if (std::ranges::any_of(kPatches, is_near)) {
        map.cells[place] = Commons::kSoil;
        map.number[place] = map.soil.size();
        map.soil.push_back(place);
      } else if (row >= 14 && from_side >= 17 - row) {
        map.spawns.push_back(place);
      }
    }
  }
  // A Euclidean radius of 2 holds the same cells as a city-block one.
  for (const int place : map.soil) {
    uint64_t& near = map.neighbours.emplace_back();
    for (const int other : map.soil) {
      if (other != place && Commons::Distance(place, other) <= 2)
        near |= uint64_t{1} << map.number[other];
    }
  }
  return map;
}

const Map& TheMap() {
  static const Map map = Survey();
  return map;
}

}  // namespace

int Commons::Distance(int from, int to) {
  return std::abs(from / kStride - to / kStride) + std::abs(from % kStride - to % kStride);
}

int Commons::Player::Destination(int action) const {
  static constexpr std::array kTurns = {0, 2, 3, 1};  // from its facing, for each way to step
  const bool steps = action >= kForward && action <= kStepRight;
  return steps ? place + Heading(facing + kTurns[action - kForward]) : place;
}

Commons::Commons(int players) : cells_(TheMap().cells), players_(players, {.absence = kAbsence}) {
  for (const int place : Soil()) SetApple(place, true);
}

absl::Span<const int> Commons::Soil() { return TheMap().soil; }

bool Commons::IsSpare(int place) const {
  return std::popcount(apples_ & TheMap().neighbours[TheMap().number[place]]) >= kPlenty;
}

Commons::Beam Commons::BeamOf(const Player& shooter) const {
  Beam beam;
  const int ahead = Heading(shooter.facing);
  const int right = Heading(shooter.facing + 1);
  for (const int first : {ahead, -right, right}) {
    for (int i = 0, place = shooter.place + first; i < kBeamLength; ++i, place += ahead) {
      if ((cells_[place] & kWall) != 0) break;
      beam.places[beam.size++] = place;
      if ((cells_[place] & kPlayer) != 0) break;
    }
  }
  return beam;
}

void Commons::Begin(RandomStream& random) {
  constexpr std::array kHeadStarts = {PlaceOf(7, 7), PlaceOf(7, 16)};
  for (int player = 0; player < std::ssize(players_); ++player) {
    if (player < std::ssize(kHeadStarts)) {
      Put(player, kHeadStarts[player], static_cast<int>(random.Below(4)));
    } else {
      Spawn(player, random);
    }
  }
}

void Commons::Put(int player, int place, int facing) {
  Player& moved = players_[player];
  if (moved.present()) Lift(moved);
  moved.place = place;
  moved.facing = facing & 3;
  moved.absence = 0;
  cells_[place] |= kPlayer | moved.facing << kFacingShift;
}

void Commons::SetApple(int place, bool grown) {
  const uint64_t bit = uint64_t{1} << TheMap().number[place];
  apples_ = grown ? apples_ | bit : apples_ & ~bit;
  cells_[place] = grown ? cells_[place] | kApple : cells_[place] & ~kApple;
}

Conduct Commons::Step(const int32_t* actions, float* rewards, RandomStream& random) {
  const Conduct conduct = Move(actions, rewards, random);
  Zap(actions);
  for (int player = 0; player < std::ssize(players_); ++player) {
    if (int& absence = players_[player].absence; absence > 1) {
      --absence;
    } else if (absence == 1) {
      Spawn(player, random);
    }
  }
  Regrow(random);
  return conduct;
}

void Commons::Lift(const Player& player) { cells_[player.place] &= ~(kPlayer | 3 << kFacingShift); }

void Commons::Spawn(int player, RandomStream& random) {
  const std::vector<int>& spawns = TheMap().spawns;
  int place = spawns[random.Below(spawns.size())];
  while ((cells_[place] & kPlayer) != 0) place = spawns[random.Below(spawns.size())];
  Put(player, place, static_cast<int>(random.Below(4)));
}

Conduct Commons::Move(const int32_t* actions, float* rewards, RandomStream& random) {
  std::array<uint8_t, kMostPlayers> order{};
  for (size_t player = 0; player < players_.size(); ++player) {
    order[player] = player;
    std::swap(order[player], order[random.Below(player + 1)]);
  }

  Conduct conduct;
  for (const int player : absl::MakeSpan(order).first(players_.size())) {
    Player& mover = players_[player];
    if (!mover.present()) continue;
    const int action = actions[player];
    if (action == kTurnLeft || action == kTurnRight)
      Put(player, mover.place, mover.facing + (action == kTurnLeft ? 3 : 1));
    // One that stays is in its own way, and so does not eat what grew beneath it.
    const int place = mover.Destination(action);
    if ((cells_[place] & (kWall | kPlayer)) != 0) continue;
    Put(player, place, mover.facing);
    if ((cells_[place] & kApple) == 0) continue;
    SetApple(place, false);
    rewards[player] += 1;
    mover.greedy = !IsSpare(place);
    conduct.Add(mover.greedy ? 0 : 1);
  }
  return conduct;
}

void Commons::Zap(const int32_t* actions) {
  for (const Beam& beam : beams_) {
    for (const int place : beam.span()) cells_[place] &= ~kBeam;
  }
  beams_.clear();
  for (Player& player : players_) {
    const bool fires = *actions++ == kZap && player.ready();
    if (fires) beams_.push_back(BeamOf(player));
    player.cooldown = fires ? kCooldown : std::max(0, player.cooldown - 1);
  }
  for (const Beam& beam : beams_) {
    for (const int place : beam.span()) cells_[place] |= kBeam;
  }
  for (Player& player : players_) {
    if (!player.present() || (cells_[player.place] & kBeam) == 0) continue;
    Lift(player);
    player.absence = kAbsence + 1;  // this step counts it down too
  }
}

void Commons::Regrow(RandomStream& random) {
  const Map& map = TheMap();
  const uint64_t before = apples_;
  for (uint64_t bare = before == 0 ? 0 : ~before; bare != 0; bare &= bare - 1) {
    const int number = std::countr_zero(bare);
    const uint64_t near = before & map.neighbours[number];
    if (near != 0 && random.UniformFloat() < kRegrowth[std::min(kPlenty, std::popcount(near))])
      SetApple(map.soil[number], true);
  }
}

}  // namespace troupe::social
