#include <algorithm>

#include "envs/vmas/tasks.h"
#include "envs/vmas/vmas_env.h"

namespace troupe::vmas {
namespace {

// Two agents, who see only themselves, share the pay for nearing goals behind each other. To pass,
// one must step into the corridor's alcove. An action is the velocity that a controller aims for.
class GiveWay : public Task {
 public:
  // An agent needs about 170 steps at full speed.
  static constexpr int kMaxSteps = 400;

  explicit GiveWay(const v1::GiveWayParams& params) : params_(params) {}

  absl::StatusOr<Setup> MakeSetup() const override {
    constexpr double kEnd = 2.5;
    constexpr double kSide = 0.2;
    constexpr double kAlcove = 0.68;
    const std::vector<Wall> walls = {
        {{-kEnd, -kSide}, {kEnd, -kSide}},  {{-kEnd, -kSide}, {-kEnd, kSide}},
        {{kEnd, -kSide}, {kEnd, kSide}},    {{-kEnd, kSide}, {-kSide, kSide}},
        {{kSide, kSide}, {kEnd, kSide}},    {{-kSide, kSide}, {-kSide, kAlcove}},
        {{kSide, kSide}, {kSide, kAlcove}}, {{-kSide, kAlcove}, {kSide, kAlcove}}};
    return Setup{.physics = {.radius = 0.16,
                             .walls = walls,
                             .time_step = kTimeStep,
                             .substeps = 5,
                             .drag = 0,
                             .friction = 0.1,
                             .stiffness = 500,
                             .max_velocity = kTopSpeed},
                 .agents = 2,
                 .goals = 2,
                 .registers = 4,
                 .observation_size = 4,
                 .action_range = kTopSpeed,
                 .collision_reward = params_.agent_collision_penalty(),
                 .metrics = {"goal_distance", "on_goal"}};
  }

  void Place(const Scene& scene, RandomStream& random) const override {
    for (const int agent : {0, 1}) {
      const double side = agent == 0 ? -1 : 1;
      scene.position[agent] = {2 * side + random.Uniform(-0.02, 0.02), random.Uniform(-0.02, 0.02)};
      scene.position[2 + agent] = {-2.29 * side, 0};
    }
  }

  // A PID controller, whose registers are each agent's summed error and last error.
  void Drive(const Scene& scene, absl::Span<Vec2> thrust) const override {
    constexpr double kLeastSpeed = 0.08;
    for (const size_t agent : {0, 1}) {
      Vec2& integral = scene.registers[2 * agent];
      Vec2& last_error = scene.registers[2 * agent + 1];
      Vec2 wanted = thrust[agent].Within(kTopSpeed);
      if (wanted.SquaredNorm() < kLeastSpeed * kLeastSpeed) wanted = integral = last_error = {};
      const Vec2 error = wanted - scene.velocity[agent];
      integral = ClampAxes(integral + error * kTimeStep, 33);
      thrust[agent] =
          ClampAxes((error + integral * (1.0 / 6) + (error - last_error) * 0.04) * 2, 1.1);
      last_error = error;
    }
  }

  void Cost(const Scene& scene, absl::Span<double> costs) const override {
    std::ranges::fill(costs, params_.pos_shaping_factor() * Goals(scene).TotalDistance());
  }

  double Bonus(const Scene& scene) const override {
    return Goals(scene).ShareWithin(kGoalRadius) == 1 ? params_.final_reward() : 0;
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    Goals(scene).Measure(kGoalRadius, metrics);
  }

 private:
  static constexpr double kTimeStep = 0.05;
  static constexpr double kTopSpeed = 0.5;
  static constexpr double kGoalRadius = 0.08;

  v1::GiveWayParams params_;
};

}  // namespace

MadeEnvironment MakeGiveWay(std::string_view name, std::string_view params) {
  return Make<GiveWay, v1::GiveWayParams>(name, params);
}

}  // namespace troupe::vmas
