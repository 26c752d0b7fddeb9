#include "envs/vmas/vmas_env.h"

#include <algorithm>
#include <array>
#include <utility>

#include "envs/vmas/drawing.h"

namespace troupe::vmas {
namespace {

// Discs whose surfaces are no further apart than this have collided.
constexpr double kCollisionGap = 0.005;

class VmasEnv : public Environment {
 public:
  VmasEnv(EnvSpec spec, const v1::VmasParams& params, Setup setup, std::unique_ptr<Task> task)
      : spec_(std::move(spec)),
        setup_(std::move(setup)),
        task_(std::move(task)),
        max_steps_(params.max_steps()),
        movers_(setup_.agents + setup_.scripted),
        points_(movers_ + setup_.physics.obstacles + setup_.goals),
        lane_size_(points_ + movers_ + setup_.registers),
        thrust_(movers_),
        force_(movers_),
        new_costs_(setup_.agents) {
    spec_.version = "1";
    spec_.abilities = {Ability::kSetState, Ability::kRender};
    spec_.metrics = {"collisions"};
    spec_.metrics.insert(spec_.metrics.end(), setup_.metrics.begin(), setup_.metrics.end());
    AgentGroup& group = spec_.groups.emplace_back(AgentGroup{.name = "agent"});
    for (int i = 0; i < setup_.agents; ++i) group.agents.push_back(absl::StrCat("agent_", i));
    group.observation.shape = {setup_.observation_size};
    const auto range = static_cast<float>(setup_.action_range);
    group.action = params.continuous_actions() ? ActionSpace::Box(2, -range, range)
                                               : ActionSpace::Discrete({9});
  }

  const EnvSpec& spec() const override { return spec_; }

  absl::Status Resize(int lanes) override {
    vectors_.resize(lanes * lane_size_);
    costs_.resize(int64_t{lanes} * setup_.agents);
    ages_.resize(lanes);
    collisions_.resize(lanes);
    return absl::OkStatus();
  }

  absl::Status Reset(absl::Span<const EpisodeStart> starts, Rows<Frames> frames) override {
    for (const auto [lane, seed] : starts) {
      RandomStream random(seed);
      std::ranges::fill(Vectors(lane), Vec2());
      task_->Place(scene(lane), random);
      Begin(lane, /*age=*/0, frames);
    }
    return absl::OkStatus();
  }

  absl::Status Step(const Decisions& decisions, Rows<Outcomes> outcomes,
                    Rows<Frames> next) override {
    outcomes.table.ZeroRows(outcomes.first, std::ssize(ages_));
    for (int lane = 0; lane < std::ssize(ages_); ++lane) {
      const Scene now = scene(lane);
      Obey(decisions.action(0), lane);
      task_->Drive(now, absl::MakeSpan(thrust_));
      setup_.physics.Advance(thrust_, now.position, now.velocity, absl::MakeSpan(force_));
      Reward(lane, now, outcomes.table.reward().Row<float>(outcomes.first + lane));
      Ending& ending = *outcomes.table.ending().Row<Ending>(outcomes.first + lane);
      if (++ages_[lane] >= max_steps_) ending = Ending::kTruncated;
      if (task_->IsOver(now)) ending = Ending::kTerminated;
      Observe(now, next.table, next.first + lane);
    }
    return absl::OkStatus();
  }

  void Measure(int lane, absl::Span<float> metrics) const override {
    metrics[0] = static_cast<float>(collisions_[lane]) / static_cast<float>(setup_.agents);
    task_->Measure(scene(lane), metrics.subspan(1));
  }

  // The scene's positions, velocities and registers, and then its age.
  absl::StatusOr<std::vector<double>> GetState(int lane) const override {
    std::vector<double> state;
    for (const Vec2 vector : Vectors(lane)) state.insert(state.end(), {vector.x, vector.y});
    state.push_back(ages_[lane]);
    return state;
  }

  absl::Status SetState(int lane, absl::Span<const double> state, Rows<Frames> frames) override {
    if (std::ssize(state) != 2 * lane_size_ + 1 ||
        !std::ranges::all_of(state, [](double value) { return std::abs(value) <= 1e9; })) {
      return InvalidArgument("a state has ", 2 * lane_size_ + 1, " numbers, each within 1e9");
    }
    const double* next = state.data();
    for (Vec2& vector : Vectors(lane)) vector = {*next++, *next++};
    Begin(lane, static_cast<int>(*next), frames);
    return absl::OkStatus();
  }

  absl::StatusOr<Picture> Draw(int lane, int size) override {
    return DrawScene(setup_, scene(lane), size);
  }

 private:
  absl::Span<Vec2> Vectors(int lane) const {
    return absl::MakeSpan(&vectors_[lane * lane_size_], lane_size_);
  }
  absl::Span<double> Costs(int lane) {
    return absl::MakeSpan(&costs_[int64_t{lane} * setup_.agents], setup_.agents);
  }

  Scene scene(int lane) const {
    const absl::Span<Vec2> all = Vectors(lane);
    return {all.first(points_), all.subspan(points_, movers_), all.last(setup_.registers),
            ages_[lane]};
  }

  void Begin(int lane, int age, Rows<Frames> frames) {
    ages_[lane] = age;
    collisions_[lane] = 0;
    task_->Cost(scene(lane), Costs(lane));
    Observe(scene(lane), frames.table, frames.first + lane);
  }

  void Obey(const Column& actions, int lane) {
    constexpr std::array<double, 3> kLevels = {0, -1, 1};
    for (int64_t agent = 0; agent < setup_.agents; ++agent) {
      if (actions.spec().dtype == Dtype::kFloat32) {
        const float* action = actions.Row<float>(lane) + 2 * agent;
        thrust_[agent] = {action[0], action[1]};
      } else {
        const int action = actions.Row<int32_t>(lane)[agent];
        thrust_[agent] = Vec2{kLevels.at(action / 3), kLevels.at(action % 3)} * setup_.action_range;
      }
    }
  }

  void Reward(int lane, const Scene& now, float* rewards) {
    task_->Cost(now, absl::MakeSpan(new_costs_));
    const double bonus = task_->Bonus(now);
    const double reach = 2 * setup_.physics.radius + kCollisionGap;
    for (int agent = 0; double& cost : Costs(lane)) {
      int touches = -1;  // it is always within reach of itself
      for (const Vec2 other : now.position.first(movers_))
        touches += (other - now.position[agent]).SquaredNorm() <= reach * reach ? 1 : 0;
      collisions_[lane] += touches;
      const double fall = cost - new_costs_[agent];
      cost = new_costs_[agent];
      rewards[agent++] = static_cast<float>(fall + bonus + touches * setup_.collision_reward);
    }
  }

  void Observe(const Scene& now, Frames& frames, int64_t row) const {
    std::fill_n(frames.active().Row<uint8_t>(row), setup_.agents, 1);
    auto* out = frames.observation(0).Row<float>(row);
    for (int agent = 0; agent < setup_.agents; ++agent, out += setup_.observation_size)
      task_->Observe(now, agent, Write(now.velocity[agent], Write(now.position[agent], out)));
  }

  EnvSpec spec_;
  Setup setup_;
  std::unique_ptr<Task> task_;
  int max_steps_;
  int64_t movers_;
  int64_t points_;
  int64_t lane_size_;

  // [lane][lane_size_]. A Scene may write, so even a reader's needs these to be mutable.
  mutable std::vector<Vec2> vectors_;
  std::vector<double> costs_;  // [lane][agent]
  std::vector<int> ages_;
  std::vector<int64_t> collisions_;  // [lane]: counted by each agent that was in one, at each step

  // Of the lane being stepped.
  std::vector<Vec2> thrust_;
  std::vector<Vec2> force_;
  std::vector<double> new_costs_;
};

}  // namespace

std::unique_ptr<Environment> MakeVmasEnv(std::string_view name, std::string resolved_params,
                                         const v1::VmasParams& common, Setup setup,
                                         std::unique_ptr<Task> task) {
  EnvSpec spec{.name = std::string(name), .params = std::move(resolved_params)};
  return std::make_unique<VmasEnv>(std::move(spec), common, std::move(setup), std::move(task));
}

}  // namespace troupe::vmas
