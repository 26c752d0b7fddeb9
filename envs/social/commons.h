// The rules of Melting Pot's Commons Harvest Open (Agapiou et al., 2022). A step moves the players
// in a random order, fires their zaps all at once, brings back those whose time is up, and then
// regrows apples.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/random.h"
#include "envs/social/welfare.h"

namespace troupe::social {

class Commons {
 public:
  static constexpr int kRows = 18;  // with the wall
  static constexpr int kColumns = 24;
  static constexpr int kMostPlayers = 32;
  static constexpr int kSightAhead = 9;

  // A place is a cell's number, on a map with so wide a margin that no view leaves it.
  static constexpr int kStride = kColumns + 2 * kSightAhead;
  static constexpr int kPlaces = kStride * (kRows + 2 * kSightAhead);
  static constexpr int PlaceOf(int row, int column) {
    return (row + kSightAhead) * kStride + column + kSightAhead;
  }
  // Steps, in the city-block metric.
  static int Distance(int from, int to);

  // Facings go clockwise from north. Gives the change of place for a step that way.
  static constexpr int Heading(int facing) {
    return std::array{-kStride, 1, kStride, -1}[facing & 3];
  }

  // What a cell holds, as bits.
  static constexpr uint8_t kWall = 1;
  static constexpr uint8_t kApple = 2;
  static constexpr uint8_t kPlayer = 4;
  static constexpr uint8_t kBeam = 8;     // of a zap in the last step
  static constexpr uint8_t kSoil = 16;    // where apples grow
  static constexpr int kFacingShift = 5;  // two more give a player's facing

  enum Action : uint8_t {
    kStay,
    kForward,
    kBackward,
    kStepLeft,
    kStepRight,
    kTurnLeft,
    kTurnRight,
    kZap
  };
  static constexpr int kActions = 8;

  struct Player {
    int place = 0;
    int facing = 0;
    int cooldown = 0;     // steps before it may zap
    int absence = 0;      // frames, this one too, for which it is off the map
    bool greedy = false;  // the last apple that it took was not a spare one

    bool present() const { return absence == 0; }
    bool ready() const { return present() && cooldown == 0; }
    // Where an action would take it, were nothing in the way.
    int Destination(int action) const;
  };

  // The cells that a zap covers. Each of its three lanes ends at a wall or on a player.
  struct Beam {
    std::array<int, 9> places{};
    int size = 0;

    absl::Span<const int> span() const { return absl::MakeSpan(places).first(size); }
  };

  // With every apple, and nobody on the map.
  explicit Commons(int players);

  // The places of the 64 cells of soil.
  static absl::Span<const int> Soil();

  uint8_t cell(int place) const { return cells_[place]; }
  absl::Span<const Player> players() const { return players_; }
  // Whether there are enough apples around a cell of soil for the fastest regrowth.
  bool IsSpare(int place) const;
  Beam BeamOf(const Player& shooter) const;

  // Puts everyone on a starting cell.
  void Begin(RandomStream& random);
  // Onto a free cell.
  void Put(int player, int place, int facing);
  // Of a cell of soil.
  void SetApple(int place, bool grown);

  // Adds each player's apples to its reward.
  Conduct Step(const int32_t* actions, float* rewards, RandomStream& random);

 private:
  void Lift(const Player& player);
  void Spawn(int player, RandomStream& random);
  Conduct Move(const int32_t* actions, float* rewards, RandomStream& random);
  void Zap(const int32_t* actions);
  void Regrow(RandomStream& random);

  std::array<uint8_t, kPlaces> cells_{};
  uint64_t apples_ = 0;  // a bit for each of Soil()
  std::vector<Player> players_;
  std::vector<Beam> beams_;  // of the last step
};

}  // namespace troupe::social
