#include <algorithm>

#include "core/setting_error.h"
#include "envs/vmas/tasks.h"
#include "envs/vmas/vmas_env.h"

namespace troupe::vmas {
namespace {

// Agents are paid for getting to a set distance from each other and from a target that circles, and
// pay for touching any of those. Obstacles, which the lidar sees, cost only time.
class Flocking : public Task {
 public:
  static constexpr int kMaxSteps = 100;

  explicit Flocking(const v1::FlockingParams& params)
      : params_(params), agents_(params.n_agents()), lidar_(params.n_lidar_rays(), 0.2) {}

  absl::StatusOr<Setup> MakeSetup() const override {
    if (const int most = kScattering.capacity() - 1; agents_ + params_.n_obstacles() > most) {
      return SettingError("env.params", "there is room for ", most,
                          " agents and obstacles together; lower n_agents or n_obstacles");
    }
    return Setup{.physics = {.obstacles = params_.n_obstacles(),
                             .obstacle_radius = kObstacleRadius,
                             .substeps = 5,
                             .stiffness = 400},
                 .agents = agents_,
                 .scripted = 1,
                 .observation_size = 6 + lidar_.rays(),
                 .collision_reward = params_.collision_reward(),
                 .metrics = {"goal_distance"}};
  }

  void Place(const Scene& scene, RandomStream& random) const override {
    scene.position[0] = {0, -1};
    kScattering.Place(scene.position, 1, random);
    std::swap(scene.position[0], scene.position[agents_]);
  }

  void Drive(const Scene& scene, absl::Span<Vec2> thrust) const override {
    thrust.back() = {std::cos(scene.age / 30.0), std::sin(scene.age / 30.0)};
  }

  void Observe(const Scene& scene, int agent, float* out) const override {
    const Vec2 place = scene.position[agent];
    lidar_.Scan(place, scene.position.subspan(agents_ + 1), kObstacleRadius,
                Write(place - scene.position[agents_], out));
  }

  void Cost(const Scene& scene, absl::Span<double> costs) const override {
    std::ranges::fill(costs, 0);
    const double weight = params_.dist_shaping_factor() / agents_;
    for (int agent = 0; agent < agents_; ++agent) {
      for (int other = agent + 1; other <= agents_; ++other) {
        const double excess =
            (scene.position[agent] - scene.position[other]).Norm() - kWantedDistance;
        costs[agent] += weight * excess * excess;
        if (other < agents_) costs[other] += weight * excess * excess;
      }
    }
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    double sum = 0;
    for (const Vec2 place : scene.position.first(agents_))
      sum += (place - scene.position[agents_]).Norm();
    metrics[0] = static_cast<float>(sum / agents_);
  }

 private:
  static constexpr double kObstacleRadius = 0.1;
  static constexpr double kWantedDistance = 0.1;
  static constexpr Scattering kScattering = {{1, 1}, 0.15};

  v1::FlockingParams params_;
  int agents_;  // and so the target's place
  Lidar lidar_;
};

}  // namespace

MadeEnvironment MakeFlocking(std::string_view name, std::string_view params) {
  return Make<Flocking, v1::FlockingParams>(name, params);
}

}  // namespace troupe::vmas
