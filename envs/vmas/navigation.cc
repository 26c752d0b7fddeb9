#include <algorithm>

#include "core/setting_error.h"
#include "envs/vmas/tasks.h"
#include "envs/vmas/vmas_env.h"

namespace troupe::vmas {
namespace {

// Each agent is paid for nearing its goal, and pays for touching another, whom it sees only by
// lidar. The episode is over once every agent covers the centre of its goal.
class Navigation : public Task {
 public:
  static constexpr int kMaxSteps = 100;

  explicit Navigation(const v1::NavigationParams& params)
      : params_(params),
        lidar_(params.n_lidar_rays(), params.lidar_range()),
        scattering_{{params.world_spawning_x(), params.world_spawning_y()},
                    2 * params.agent_radius() + 0.05} {}

  absl::StatusOr<Setup> MakeSetup() const override {
    if (const int most = scattering_.capacity() / 2; params_.n_agents() > most) {
      return SettingError("env.params.n_agents", "there is room for ", most,
                          " agents and their goals; raise world_spawning_x and world_spawning_y, "
                          "or lower n_agents");
    }
    return Setup{.physics = {.radius = params_.agent_radius(), .substeps = 2},
                 .agents = params_.n_agents(),
                 .goals = params_.n_agents(),
                 .observation_size = 6 + lidar_.rays(),
                 .collision_reward = params_.agent_collision_penalty(),
                 .metrics = {"goal_distance", "on_goal"}};
  }

  void Place(const Scene& scene, RandomStream& random) const override {
    scattering_.Place(scene.position, 0, random);
  }

  void Observe(const Scene& scene, int agent, float* out) const override {
    const Goals all(scene);
    out = Write(all.agents[agent] - all.goals[agent], out);
    lidar_.Scan(all.agents[agent], all.agents, params_.agent_radius(), out);
    const auto range = static_cast<float>(params_.lidar_range());
    for (float& reading : absl::MakeSpan(out, lidar_.rays())) reading = range - reading;
  }

  void Cost(const Scene& scene, absl::Span<double> costs) const override {
    const Goals all(scene);
    if (params_.shared_rew()) {
      std::ranges::fill(costs, params_.pos_shaping_factor() * all.TotalDistance());
      return;
    }
    for (size_t agent = 0; agent < costs.size(); ++agent)
      costs[agent] = params_.pos_shaping_factor() * all.Distance(agent);
  }

  double Bonus(const Scene& scene) const override {
    return Goals(scene).ShareWithin(kGoalRadius) == 1 ? params_.final_reward() : 0;
  }

  bool IsOver(const Scene& scene) const override {
    return Goals(scene).ShareWithin(params_.agent_radius()) == 1;
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    Goals(scene).Measure(params_.agent_radius(), metrics);
  }

 private:
  static constexpr double kGoalRadius = 0.05;

  v1::NavigationParams params_;
  Lidar lidar_;
  Scattering scattering_;
};

}  // namespace

MadeEnvironment MakeNavigation(std::string_view name, std::string_view params) {
  return Make<Navigation, v1::NavigationParams>(name, params);
}

}  // namespace troupe::vmas
