#include "envs/mpe/particle_env.h"

#include <algorithm>
#include <array>
#include <utility>

#include "envs/mpe/drawing.h"
#include "envs/mpe/world.h"

namespace troupe::mpe {
namespace {

constexpr int kMoves = 5;
constexpr std::array<Vec2, kMoves> kDirections = {{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}};

class ParticleEnv : public Environment {
 public:
  ParticleEnv(EnvSpec spec, const v1::MpeParams& params, std::unique_ptr<Scenario> scenario)
      : scenario_(std::move(scenario)),
        world_(scenario_->setup(), params.damping()),
        max_cycles_(params.max_cycles()),
        mirrored_(params.mirrored()),
        spec_(std::move(spec)) {
    spec_.version = "1";
    spec_.metrics = world_.setup().metrics;
    spec_.opposed = world_.setup().opposed;
    spec_.abilities = {Ability::kSetState, Ability::kRender};
    // A word changes no reward by itself, so its speaker would never be credited.
    if (world_.setup().words == 0) spec_.abilities.push_back(Ability::kDefaultActionRewards);
    for (const Team& team : world_.setup().teams) AddGroup(team, params.continuous_actions());
    thrust_.resize(spec_.agent_count());
    rewards_.resize(spec_.agent_count());
  }

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    world_.Resize(lanes);
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    for (const auto [lane, seed] : starts) {
      world_.Scatter(lane, seed);
      Observe(world_.scene(lane), frames.table, frames.first + lane);
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    const int agents = static_cast<int>(thrust_.size());
    const int lanes = world_.lanes();
    std::fill_n(outcomes.table.exits().Row<uint8_t>(outcomes.first), int64_t{lanes} * agents, 0);
    for (int lane = 0; lane < lanes; ++lane) {
      Obey(decisions, lane);
      world_.Advance(lane, thrust_);
      const Scene scene = world_.scene(lane);
      const int64_t row = outcomes.first + lane;
      scenario_->Reward(scene, absl::MakeSpan(outcomes.table.reward().Row<float>(row), agents));
      if (Column& wanted = outcomes.table.default_reward(); wanted.row_bytes() > 0)
        RewardIdlers(lane, wanted.Row<float>(row));
      *outcomes.table.ending().Row<Ending>(row) =
          world_.age(lane) >= max_cycles_ ? Ending::kTruncated : Ending::kNone;
      Observe(scene, next.table, next.first + lane);
    }
    return absl::OkStatus();
  }

  void Measure(int lane, absl::Span<float> metrics) const override {
    scenario_->Measure(world_.scene(lane), metrics);
  }

  absl::StatusOr<std::vector<double>> GetState(int lane) const override {
    return world_.GetState(lane);
  }

  absl::Status SetState(int lane, absl::Span<const double> state, Rows<Frames> frames) override {
    TROUPE_RETURN_IF_ERROR(world_.SetState(lane, state));
    Observe(world_.scene(lane), frames.table, frames.first + lane);
    return absl::OkStatus();
  }

  absl::StatusOr<Picture> Draw(int lane, int size) override {
    return DrawScene(world_.setup(), world_.scene(lane), size);
  }

 private:
  void AddGroup(const Team& team, bool continuous) {
    AgentGroup group{.name = team.name};
    for (int i = 0; i < team.size; ++i) group.agents.push_back(absl::StrCat(team.name, "_", i));
    group.observation.shape = {ObservationSize(spec_.agent_count())};
    const int moves = team.moves ? kMoves : 0;
    const int words = team.speaks ? world_.setup().words : 0;
    group.action = continuous ? ActionSpace::Box(moves + words, 0, 1)
                              : ActionSpace::Discrete({std::max(moves, 1) * std::max(words, 1)});
    spec_.groups.push_back(std::move(group));
  }

  // Found by observing, so that a scenario states its layout only once.
  int ObservationSize(int agent) const {
    World sample(world_.setup(), /*damping=*/0);
    sample.Resize(1);
    const Scene scene = sample.scene(0);
    std::vector<float> values(8 * (scene.position.size() + scene.landmark.size()) + 32);
    Observation observation(values.data());
    scenario_->Observe(scene, agent, observation);
    return static_cast<int>(observation.end() - values.data());
  }

  // Turns one lane's actions into thrust and speech.
  void Obey(const Decisions& decisions, int lane) {
    int agent = 0;
    for (int g = 0; const Team& team : world_.setup().teams) {
      const ActionSpace& space = spec_.groups[g].action;
      const Column& actions = decisions.action(g++);
      for (int member = 0; member < team.size; ++member, ++agent) {
        if (space.continuous()) {
          ObeyContinuous(team, actions.Row<float>(lane) + int64_t{member} * space.size(), lane,
                         agent);
        } else {
          ObeyDiscrete(team, actions.Row<int32_t>(lane)[member], lane, agent);
        }
        if (mirrored_) thrust_[agent].x = -thrust_[agent].x;
      }
    }
  }

  void ObeyDiscrete(const Team& team, int action, int lane, int agent) {
    thrust_[agent] = team.moves ? kDirections[action % kMoves] : Vec2();
    if (!team.speaks) return;
    const absl::Span<float> speech = world_.Speech(lane, agent);
    std::ranges::fill(speech, 0);
    speech[team.moves ? action / kMoves : action] = 1;
  }

  void ObeyContinuous(const Team& team, const float* action, int lane, int agent) {
    thrust_[agent] = team.moves ? Vec2{action[2] - action[1], action[4] - action[3]} : Vec2();
    if (!team.speaks) return;
    const absl::Span<float> speech = world_.Speech(lane, agent);
    std::copy_n(action + (team.moves ? kMoves : 0), speech.size(), speech.begin());
  }

  // A thrust first shows in the reward of the step after it, so that is the action which is undone.
  void RewardIdlers(int lane, float* default_rewards) {
    for (int agent = 0; agent < std::ssize(rewards_); ++agent) {
      world_.SwapWithIdle(lane, agent);
      scenario_->Reward(world_.scene(lane), absl::MakeSpan(rewards_));
      world_.SwapWithIdle(lane, agent);
      default_rewards[agent] = rewards_[agent];
    }
  }

  void Observe(const Scene& scene, Frames& frames, int64_t row) const {
    auto* active = frames.active().Row<uint8_t>(row);
    int agent = 0;
    for (int g = 0; const Team& team : world_.setup().teams) {
      Observation observation(frames.observation(g++).Row<float>(row));
      for (const int end = agent + team.size; agent < end; ++agent) {
        scenario_->Observe(scene, agent, observation);
        active[agent] = 1;
      }
    }
  }

  std::unique_ptr<Scenario> scenario_;
  World world_;
  int max_cycles_;
  bool mirrored_;
  EnvSpec spec_;
  // Of the lane being stepped.
  std::vector<Vec2> thrust_;
  std::vector<float> rewards_;
};

}  // namespace

std::unique_ptr<Environment> MakeParticleEnv(std::string_view name, std::string resolved_params,
                                             const v1::MpeParams& common,
                                             std::unique_ptr<Scenario> scenario) {
  EnvSpec spec{.name = std::string(name), .params = std::move(resolved_params)};
  return std::make_unique<ParticleEnv>(std::move(spec), common, std::move(scenario));
}

}  // namespace troupe::mpe
