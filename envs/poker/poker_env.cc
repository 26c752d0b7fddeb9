#include "envs/poker/poker_env.h"

#include <memory>
#include <utility>
#include <vector>

#include "core/json.h"
#include "core/random.h"
#include "core/setting_error.h"
#include "envs/poker/hand.h"

namespace troupe::poker {
namespace {

class PokerEnv : public Environment {
 public:
  PokerEnv(std::string_view name, const Variant& variant)
      : variant_(variant),
        spec_{.name = std::string(name),
              .params = "{}",
              .version = "1",
              .groups = {{.name = "player",
                          .agents = {"player_0", "player_1"},
                          .observation = {.shape = {variant.observation_size()}},
                          .action = ActionSpace::Discrete({variant.actions}),
                          .masked = variant.actions > 2}},
              .abilities = {Ability::kGameTree},
              .opposed = true} {
    for (int first = 0; first < variant.cards(); ++first) {
      for (int second = 0; second < variant.cards(); ++second) {
        for (int third = 0; second != first && third < variant.cards(); ++third) {
          if (third != first && third != second)
            deals_.emplace_back(variant, std::array{first, second, third});
        }
      }
    }
  }

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    hands_.resize(lanes, deals_.front());
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    for (const auto [lane, seed] : starts) {
      hands_[lane] = deals_[RandomStream(seed).Below(deals_.size())];
      frames.table.ZeroRows(frames.first + lane, 1);
      Show(hands_[lane], frames.table, frames.first + lane);
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    outcomes.table.ZeroRows(outcomes.first, std::ssize(hands_));
    next.table.ZeroRows(next.first, std::ssize(hands_));
    for (int lane = 0; lane < std::ssize(hands_); ++lane) {
      Hand& hand = hands_[lane];
      hand.Play(decisions.action(0).Row<int32_t>(lane)[hand.mover()]);
      Show(hand, next.table, next.first + lane);
      if (!hand.over()) continue;
      auto* rewards = outcomes.table.reward().Row<float>(outcomes.first + lane);
      rewards[0] = static_cast<float>(hand.Winnings());
      rewards[1] = -rewards[0];
      *outcomes.table.ending().Row<Ending>(outcomes.first + lane) = Ending::kTerminated;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<GameTree> Tree() const override {
    GameTree tree(2);
    for (const Hand& deal : deals_) Grow(deal, {0, 1}, tree);
    return tree;
  }

 private:
  // Into a row of zeros.
  void Show(const Hand& hand, Frames& frames, int64_t row) const {
    auto* observations = frames.observation(0).Row<float>(row);
    hand.Observe(0, observations);
    hand.Observe(1, observations + variant_.observation_size());
    if (hand.over()) return;
    frames.active().Row<uint8_t>(row)[hand.mover()] = 1;
    for (int action = 0; spec_.groups[0].masked && action < variant_.actions; ++action)
      frames.action_mask(0).Row<uint8_t>(row)[hand.mover() * variant_.actions + action] =
          hand.IsLegal(action) ? 1 : 0;
  }

  void Grow(const Hand& hand, std::vector<int> sequences, GameTree& tree) const {
    if (hand.over()) {
      const double won = hand.Winnings();
      tree.Add({1.0 / static_cast<double>(deals_.size()), std::move(sequences), {won, -won}});
      return;
    }
    GameTree::Situation situation = {hand.mover(), sequences[hand.mover()],
                                     std::vector<float>(variant_.observation_size()),
                                     std::vector<uint8_t>(variant_.actions)};
    hand.Observe(hand.mover(), situation.observation.data());
    for (int action = 0; action < variant_.actions; ++action)
      situation.legal[action] = hand.IsLegal(action) ? 1 : 0;
    const int first = tree.Visit(std::move(situation));
    for (int action = 0; action < variant_.actions; ++action) {
      if (!hand.IsLegal(action)) continue;
      Hand next = hand;
      next.Play(action);
      sequences[hand.mover()] = first + action;
      Grow(next, sequences, tree);
    }
  }

  const Variant& variant_;
  EnvSpec spec_;
  std::vector<Hand> deals_;  // all equally likely
  std::vector<Hand> hands_;  // [lane]
};

MadeEnvironment Make(std::string_view name, std::string_view params, const Variant& variant) {
  if (!Json::parse(params, nullptr, false).empty())
    return SettingError("env.params", name, " has no parameters; remove env.params");
  return std::make_unique<PokerEnv>(name, variant);
}

}  // namespace

MadeEnvironment MakeKuhn(std::string_view name, std::string_view params) {
  return Make(name, params, kKuhn);
}

MadeEnvironment MakeLeduc(std::string_view name, std::string_view params) {
  return Make(name, params, kLeduc);
}

}  // namespace troupe::poker
