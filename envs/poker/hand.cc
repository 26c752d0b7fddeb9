#include "envs/poker/hand.h"

#include <algorithm>
#include <bit>

namespace troupe::poker {

Hand::Hand(const Variant& variant, std::array<int, 3> cards) : variant_(&variant) {
  std::ranges::transform(cards, ranks_.begin(), [&](int card) { return card / variant.suits; });
}

Hand::Move Hand::MoveOf(int action) const {
  // With two actions, they are the two that make sense.
  return static_cast<Move>(variant_->actions == 2 && !FacesBet() ? action + 1 : action);
}

bool Hand::IsLegal(int action) const {
  const Move move = MoveOf(action);
  return move == Move::kCall ||
         (move == Move::kFold ? FacesBet() : raises_ < variant_->most_raises);
}

void Hand::Play(int action) {
  const Move move = MoveOf(action);
  if (move == Move::kFold) {
    over_ = true;
    return;
  }
  const int raised = move == Move::kRaise ? 1 : 0;
  history_ |= 1U << (2 * (round_ * variant_->most_moves() + moves_++) + raised);
  stakes_.at(mover_) = stakes_.at(1 - mover_) + raised * variant_->raises.at(round_);
  raises_ += raised;
  mover_ = 1 - mover_;
  if (move == Move::kRaise || moves_ == 1) return;
  over_ = round_ + 1 == variant_->rounds;
  if (!over_) ++round_;
  mover_ = moves_ = raises_ = 0;
}

int Hand::Winnings() const {
  if (FacesBet()) return mover_ == 0 ? -stakes_[0] : stakes_[1];  // and has folded
  const auto strength = [&](int rank) {
    return round_ > 0 && rank == ranks_[2] ? Variant::kRanks : rank;
  };
  return stakes_[0] * std::clamp(strength(ranks_[0]) - strength(ranks_[1]), -1, 1);
}

void Hand::Observe(int player, float* observation) const {
  observation[player] = 1;
  observation[2 + ranks_.at(player)] = 1;
  if (round_ > 0) observation[2 + Variant::kRanks + ranks_[2]] = 1;
  const int first_move = 2 + variant_->rounds * Variant::kRanks;
  for (uint32_t bits = history_; bits != 0; bits &= bits - 1)
    observation[first_move + std::countr_zero(bits)] = 1;
}

}  // namespace troupe::poker
