// The Coin Game, as Aghajohari et al. (2024) play it: on a 3x3 grid that wraps around, with one
// coin whose owner alternates. A player sees four planes: itself, the other, its coin, the other's
// coin.
#include <algorithm>
#include <array>

#include "core/status.h"
#include "envs/canvas.h"
#include "envs/params.h"
#include "envs/social/cheapest.h"
#include "envs/social/games.h"
#include "envs/social/social_env.h"
#include "troupe/v1/social.pb.h"

namespace troupe::social {
namespace {

constexpr int kSide = 3;
constexpr int kCells = kSide * kSide;
constexpr int kMoves = 4;  // left, right, up and down

int Moved(int cell, int move) {
  static constexpr std::array kDown = {0, 0, kSide - 1, 1};
  static constexpr std::array kAcross = {kSide - 1, 1, 0, 0};
  return (cell / kSide + kDown[move]) % kSide * kSide + (cell + kAcross[move]) % kSide;
}

// On so small a torus, any other row or column is one step away.
int Distance(int from, int to) {
  return (from / kSide != to / kSide ? 1 : 0) + (from % kSide != to % kSide ? 1 : 0);
}

class CoinGame {
 public:
  using Action = int32_t;
  using Sight = float;
  static constexpr float kNothing = 0;
  static constexpr int kSights = 4 * kCells;

  void Reset(RandomStream& random) {
    for (int& cell : cells_) cell = static_cast<int>(random.Below(kCells));
    owner_ = static_cast<int>(random.Below(2));
    DropCoin(random);
  }

  Conduct Step(const Action* actions, float* rewards, RandomStream& random) {
    Conduct conduct;
    for (const int player : {0, 1}) {
      cells_[player] = Moved(cells_[player], actions[player]);
      if (cells_[player] != coin_) continue;
      rewards[player] += 1;
      if (player != owner_) rewards[owner_] -= 2;
      conduct.Add(player == owner_ ? 1 : 0);
    }
    if (conduct.choices == 0) return conduct;
    robbed_[owner_] = cells_[1 - owner_] == coin_;
    owner_ = 1 - owner_;
    DropCoin(random);
    return conduct;
  }

  void Observe(Sight* seen) const {
    std::fill_n(seen, 2 * kSights, 0.0F);
    for (const int player : {0, 1}) {
      seen[player * kSights + cells_[player]] = 1;
      seen[player * kSights + kCells + cells_[1 - player]] = 1;
      seen[player * kSights + (player == owner_ ? 2 : 3) * kCells + coin_] = 1;
    }
  }

  void Advise(Script script, int player, RandomStream& random, absl::Span<float> action) const {
    const bool wants = player == owner_ || script == Script::kDefect ||
                       (script == Script::kTitForTat && robbed_[player]);
    const auto cost = [&](int move) {
      return (wants ? 1 : -1) * Distance(Moved(cells_[player], move), coin_);
    };
    action[0] = static_cast<float>(Cheapest(kMoves, cost, random));
  }

  Picture Draw(int size) const {
    constexpr double kReach = kSide / 2.0;
    Canvas canvas({kReach, kReach}, size);
    for (const double at : {-0.5, 0.5}) {
      canvas.Line({at, -kReach}, {at, kReach}, kFaint);
      canvas.Line({-kReach, at}, {kReach, at}, kFaint);
    }
    const auto centre = [](int cell, double shift) {
      const int row = cell / kSide;
      return Vec2{cell % kSide - 1 + shift, 1.0 - row};
    };
    canvas.Disc(centre(coin_, 0), 0.12, PlayerColour(owner_), /*opacity=*/0.5F);
    canvas.Ring(centre(coin_, 0), 0.12, PlayerColour(owner_));
    const double apart = cells_[0] == cells_[1] ? 0.15 : 0;
    canvas.Disc(centre(cells_[0], -apart), 0.3, PlayerColour(0));
    canvas.Disc(centre(cells_[1], apart), 0.3, PlayerColour(1));
    return canvas.picture();
  }

 private:
  void DropCoin(RandomStream& random) {
    coin_ = cells_[0];
    while (coin_ == cells_[0] || coin_ == cells_[1]) coin_ = static_cast<int>(random.Below(kCells));
  }

  std::array<int, 2> cells_{};
  int coin_ = 0;
  int owner_ = 0;
  std::array<bool, 2> robbed_{};  // the other took this player's last coin
};

}  // namespace

MadeEnvironment MakeCoinGame(std::string_view name, std::string_view params) {
  v1::SocialCoinGameParams own;
  TROUPE_ASSIGN_OR_RETURN(std::string resolved, BindParams(params, {&own}));
  return std::make_unique<SocialEnv<CoinGame>>(
      SpecOf(name, std::move(resolved), 2, {.shape = {CoinGame::kSights}},
             ActionSpace::Discrete({kMoves})),
      own.max_cycles());
}

}  // namespace troupe::social
