// The rules of two small games of poker, for two players who each ante 1.
//
// Kuhn (1950): three cards, one for each player, and one bet of 1. Action 0 passes and 1 bets or
// calls.
//
// Leduc (Southey et al., 2005): three ranks in two suits. Each player has a card, and one is shown
// after the first round of betting. A round has up to two raises, of 2 and then of 4. A pair wins,
// and then the higher card. Actions fold, call and raise, and only one who faces a bet may fold.
#pragma once

#include <array>
#include <cstdint>

namespace troupe::poker {

struct Variant {
  static constexpr int kRanks = 3;

  int suits;
  int rounds;
  int most_raises;  // in a round
  std::array<int, 2> raises;
  int actions;

  int cards() const { return suits * kRanks; }
  int most_moves() const { return most_raises + 2; }  // in a round
  // One-hot: the seat, its rank, any shown rank, and a call or a raise for each move of each round.
  int observation_size() const { return 2 + rounds * (kRanks + 2 * most_moves()); }
};

inline constexpr Variant kKuhn = {
    .suits = 1, .rounds = 1, .most_raises = 1, .raises = {1, 0}, .actions = 2};
inline constexpr Variant kLeduc = {
    .suits = 2, .rounds = 2, .most_raises = 2, .raises = {2, 4}, .actions = 3};

class Hand {
 public:
  // `cards` are the players' and then the table's, each below variant.cards().
  Hand(const Variant& variant, std::array<int, 3> cards);

  bool over() const { return over_; }
  int mover() const { return mover_; }
  bool IsLegal(int action) const;
  void Play(int action);
  // The first player's, once it is over. The other loses as much.
  int Winnings() const;
  // Into observation_size() zeros.
  void Observe(int player, float* observation) const;

 private:
  enum class Move : uint8_t { kFold, kCall, kRaise };

  bool FacesBet() const { return stakes_[0] != stakes_[1]; }
  Move MoveOf(int action) const;

  const Variant* variant_;
  std::array<int, 3> ranks_{};
  std::array<int, 2> stakes_ = {1, 1};
  int round_ = 0;
  int mover_ = 0;
  // In this round.
  int moves_ = 0;
  int raises_ = 0;
  uint32_t history_ = 0;  // a bit for each of the observation's entries about moves
  bool over_ = false;
};

}  // namespace troupe::poker
