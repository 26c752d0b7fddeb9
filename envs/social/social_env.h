// Makes an Environment of a game in which alike players all move at once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "envs/environment.h"
#include "envs/social/welfare.h"

namespace troupe::social {

// Every game has the first three scripts.
enum class Script : uint8_t { kCooperate, kDefect, kTitForTat, kDefectAndZap };

inline EnvSpec SpecOf(std::string_view name, std::string params, int players,
                      ObservationSpace observation, ActionSpace action) {
  AgentGroup group = {
      .name = "player", .observation = std::move(observation), .action = std::move(action)};
  for (int player = 0; player < players; ++player)
    group.agents.push_back(absl::StrCat("player_", player));
  return {.name = std::string(name),
          .params = std::move(params),
          .version = "1",
          .groups = {std::move(group)},
          .metrics = Welfare::Names(),
          .scripts = {"always_cooperate", "always_defect", "tit_for_tat"}};
}

// A Game is one lane's state, and has:
//
//   Action, Sight      the types of the numbers in an action and in an observation
//   kNothing           as for Welfare
//   void Reset(RandomStream&)
//   Conduct Step(const Action*, float* rewards, RandomStream&)    the rewards start at 0
//   void Observe(Sight*) const                                    writes every player's
//   void Advise(Script, int player, RandomStream&, absl::Span<float> action) const
//   bool Ends(int steps, RandomStream&) const                     if it can before max_cycles
//   Picture Draw(int size) const                                  if it can
template <typename Game>
class SocialEnv : public Environment {
 public:
  SocialEnv(EnvSpec spec, int max_cycles, Game game = {})
      : spec_(std::move(spec)),
        players_(spec_.agent_count()),
        max_cycles_(max_cycles),
        fresh_{std::move(game), Welfare(players_, Game::kNothing), RandomStream(0)} {
    if (kDraws) spec_.abilities.push_back(Ability::kRender);
  }

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    lanes_.resize(lanes, fresh_);
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    for (const auto [index, seed] : starts) {
      Lane& lane = lanes_[index] = fresh_;
      lane.random = RandomStream(seed);
      lane.game.Reset(lane.random);
      Show(lane.game, frames.table, frames.first + index);
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    outcomes.table.ZeroRows(outcomes.first, std::ssize(lanes_));
    for (int64_t index = 0; auto& [game, welfare, random] : lanes_) {
      auto* rewards = outcomes.table.reward().Row<float>(outcomes.first + index);
      const Conduct conduct =
          game.Step(decisions.action(0).Row<typename Game::Action>(index), rewards, random);
      welfare.AddStep(absl::MakeSpan(rewards, players_), conduct);
      bool ends = welfare.steps() >= max_cycles_;
      if constexpr (requires { &Game::Ends; }) ends |= game.Ends(welfare.steps(), random);
      if (ends) *outcomes.table.ending().Row<Ending>(outcomes.first + index) = Ending::kTruncated;
      Show(game, next.table, next.first + index++);
    }
    return absl::OkStatus();
  }

  void Measure(int lane, absl::Span<float> metrics) const override {
    lanes_[lane].welfare.Measure(metrics);
  }

  void Advise(int script, int lane, int agent, RandomStream random,
              absl::Span<float> action) const override {
    lanes_[lane].game.Advise(static_cast<Script>(script), agent, random, action);
  }

  absl::StatusOr<Picture> Draw(int lane, int size) override {
    if constexpr (kDraws) return lanes_[lane].game.Draw(size);
    return Environment::Draw(lane, size);
  }

 private:
  static constexpr bool kDraws = requires { &Game::Draw; };

  struct Lane {
    Game game;
    Welfare welfare;
    RandomStream random;
  };

  void Show(const Game& game, Frames& frames, int64_t row) const {
    std::fill_n(frames.active().Row<uint8_t>(row), players_, 1);
    game.Observe(frames.observation(0).Row<typename Game::Sight>(row));
  }

  EnvSpec spec_;
  int players_;
  int max_cycles_;
  Lane fresh_;
  std::vector<Lane> lanes_;
};

}  // namespace troupe::social
