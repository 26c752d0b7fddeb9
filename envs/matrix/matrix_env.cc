#include "envs/matrix/matrix_env.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"

namespace troupe::matrix {
namespace {

class MatrixEnv : public Environment {
 public:
  MatrixEnv(EnvSpec spec, const v1::MatrixParams& params, Game game)
      : spec_(std::move(spec)),
        game_(std::move(game)),
        players_(static_cast<int>(game_.actions.size())),
        all_actions_(std::reduce(game_.actions.begin(), game_.actions.end())),
        max_cycles_(params.max_cycles()),
        shows_play_(max_cycles_ > 1 && (!params.has_observe_actions() || params.observe_actions())),
        play_(players_),
        payoffs_(players_) {
    spec_.version = "1";
    spec_.opposed = game_.constant_sum;
    spec_.abilities = {Ability::kDefaultActionRewards};
    if (HasTree()) spec_.abilities.push_back(Ability::kGameTree);
    for (int player = 0; player < players_; ++player) Seat(player);
    for (const Membership seat : seats_)
      agents_.push_back(spec_.first_agent(seat.group) + seat.member);
  }

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    ages_.resize(lanes);
    counts_.resize(lanes * spec_.metrics.size());
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    for (const EpisodeStart& start : starts) {
      ages_[start.lane] = 0;
      std::fill_n(counts_.begin() + start.lane * std::ssize(spec_.metrics), spec_.metrics.size(),
                  0);
      Observe(/*played=*/false, frames.table, frames.first + start.lane);
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    outcomes.table.ZeroRows(outcomes.first, std::ssize(ages_));
    for (int lane = 0; lane < std::ssize(ages_); ++lane) {
      for (int player = 0, first = 0; player < players_; first += game_.actions[player++]) {
        play_[player] =
            decisions.action(seats_[player].group).Row<int32_t>(lane)[seats_[player].member];
        if (!spec_.metrics.empty()) ++counts_[lane * all_actions_ + first + play_[player]];
      }
      Pay(outcomes.table, outcomes.first + lane);
      if (++ages_[lane] >= max_cycles_) {
        *outcomes.table.ending().Row<Ending>(outcomes.first + lane) =
            max_cycles_ == 1 ? Ending::kTerminated : Ending::kTruncated;
      }
      Observe(/*played=*/true, next.table, next.first + lane);
    }
    return absl::OkStatus();
  }

  void Measure(int lane, absl::Span<float> metrics) const override {
    for (size_t m = 0; m < metrics.size(); ++m)
      metrics[m] = static_cast<float>(1.0 * counts_[lane * metrics.size() + m] / ages_[lane]);
  }

  absl::StatusOr<GameTree> Tree() const override {
    if (!HasTree()) return Environment::Tree();
    GameTree tree(players_);
    std::vector<int> firsts(players_);
    for (int player = 0; player < players_; ++player) {
      std::vector<float> observation(players_);
      observation[player] = 1;
      firsts[player] = tree.Visit({agents_[player], agents_[player], observation,
                                   std::vector<uint8_t>(game_.actions[player], 1)});
    }
    std::vector<int> play(players_);
    std::vector<float> payoffs(players_);
    for (int carry = 0; carry < players_;) {
      game_.pay(play, absl::MakeSpan(payoffs));
      GameTree::Leaf leaf = {1, std::vector<int>(players_), std::vector<double>(players_)};
      for (int player = 0; player < players_; ++player) {
        leaf.sequences[agents_[player]] = firsts[player] + play[player];
        leaf.returns[agents_[player]] = payoffs[player];
      }
      tree.Add(std::move(leaf));
      for (carry = 0; carry < players_ && ++play[carry] == game_.actions[carry];) play[carry++] = 0;
    }
    return tree;
  }

 private:
  bool HasTree() const {
    constexpr double kMostPlays = 1 << 16;
    return max_cycles_ == 1 && std::reduce(game_.actions.begin(), game_.actions.end(), 1.0,
                                           std::multiplies<double>()) <= kMostPlays;
  }

  void Seat(int player) {
    const ActionSpace space = ActionSpace::Discrete({game_.actions[player]});
    auto group = std::ranges::find(spec_.groups, space, &AgentGroup::action);
    const std::string name = absl::StrCat("agent_", player);
    if (group == spec_.groups.end()) {
      group = spec_.groups.insert(group, {.name = player == 0 ? "agent" : name, .action = space});
      group->observation.shape = {players_ + (shows_play_ ? all_actions_ : 0)};
    }
    seats_.push_back({static_cast<int>(group - spec_.groups.begin()), group->size()});
    group->agents.push_back(name);
    // The share of plays that each action had, while they are few enough to watch.
    constexpr int kMostMetrics = 16;
    for (int action = 0; all_actions_ <= kMostMetrics && action < game_.actions[player]; ++action)
      spec_.metrics.push_back(absl::StrCat(name, "_action_", action));
  }

  void Pay(Outcomes& outcomes, int64_t row) {
    game_.pay(play_, absl::MakeSpan(payoffs_));
    for (int player = 0; player < players_; ++player)
      outcomes.reward().Row<float>(row)[agents_[player]] = payoffs_[player];
    for (int player = 0; outcomes.default_reward().row_bytes() > 0 && player < players_; ++player) {
      const int chosen = std::exchange(play_[player], 0);
      game_.pay(play_, absl::MakeSpan(payoffs_));
      play_[player] = chosen;
      outcomes.default_reward().Row<float>(row)[agents_[player]] = payoffs_[player];
    }
  }

  void Observe(bool played, Frames& frames, int64_t row) const {
    frames.ZeroRows(row, 1);
    std::fill_n(frames.active().Row<uint8_t>(row), players_, 1);
    const int64_t size = spec_.groups[0].observation.shape[0];
    for (int player = 0; player < players_; ++player) {
      float* seen =
          frames.observation(seats_[player].group).Row<float>(row) + seats_[player].member * size;
      seen[player] = 1;
      seen += players_;
      for (int turn = 0; played && shows_play_ && turn < players_; ++turn) {
        const int other = (player + turn) % players_;
        seen[play_[other]] = 1;
        seen += game_.actions[other];
      }
    }
  }

  EnvSpec spec_;
  Game game_;
  int players_;
  int all_actions_;
  int max_cycles_;
  bool shows_play_;
  // Of each player. Agents are numbered by group, which players need not be.
  std::vector<Membership> seats_;
  std::vector<int> agents_;

  std::vector<int> ages_;    // [lane]
  std::vector<int> counts_;  // [lane][metric]
  // Of the lane being stepped.
  std::vector<int> play_;
  std::vector<float> payoffs_;
};

}  // namespace

std::unique_ptr<Environment> MakeMatrixEnv(std::string_view name, std::string resolved_params,
                                           const v1::MatrixParams& common, Game game) {
  EnvSpec spec{.name = std::string(name), .params = std::move(resolved_params)};
  return std::make_unique<MatrixEnv>(std::move(spec), common, std::move(game));
}

}  // namespace troupe::matrix
