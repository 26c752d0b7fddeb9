#include "envs/mpe/particle_env.h"
#include "envs/mpe/scenarios.h"

namespace troupe::mpe {
namespace {

// Adversaries chase faster prey among obstacles. Each touch pays every adversary 10 and costs that
// prey 10. Prey also pay for straying from the arena.
class SimpleTag : public Scenario {
 public:
  explicit SimpleTag(const v1::SimpleTagParams& params)
      : chasers_(params.num_adversaries()),
        prey_(params.num_good()),
        obstacles_(params.num_obstacles()) {}

  Setup setup() const override {
    return {.teams = {{.name = "adversary",
                       .size = chasers_,
                       .body = {kChaserRadius, /*collides=*/true},
                       .acceleration = 3,
                       .max_speed = 1},
                      {.name = "agent",
                       .size = prey_,
                       .body = {kPreyRadius, /*collides=*/true},
                       .acceleration = 4,
                       .max_speed = 1.3}},
            .landmarks = obstacles_,
            .landmark_body = {0.2, /*collides=*/true},
            .landmark_range = 0.9,
            .metrics = {"prey_distance"},
            .opposed = true};
  }

  void Observe(const Scene& scene, int agent, Observation& out) const override {
    out.Add(scene.velocity[agent]);
    out.Add(scene.position[agent]);
    out.AddLandmarks(scene, agent);
    out.AddOtherAgents(scene, agent);
    for (int prey = chasers_; prey < scene.agents(); ++prey) {
      if (prey != agent) out.Add(scene.velocity[prey]);
    }
  }

  void Reward(const Scene& scene, absl::Span<float> rewards) const override {
    constexpr double kReach = kChaserRadius + kPreyRadius;
    double catches = 0;
    for (int prey = chasers_; prey < scene.agents(); ++prey) {
      const Vec2 place = scene.position[prey];
      double caught = 0;
      for (const Vec2 chaser : scene.position.first(chasers_)) {
        caught += (chaser - place).SquaredNorm() < kReach * kReach ? 10 : 0;
      }
      rewards[prey] = static_cast<float>(-caught - StrayingCost(place.x) - StrayingCost(place.y));
      catches += caught;
    }
    std::fill_n(rewards.begin(), chasers_, static_cast<float>(catches));
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    double sum = 0;
    for (const Vec2 prey : scene.position.last(prey_)) {
      sum += NearestDistance(prey, scene.position.first(chasers_));
    }
    metrics[0] = static_cast<float>(sum / prey_);
  }

 private:
  static constexpr double kChaserRadius = 0.075;
  static constexpr double kPreyRadius = 0.05;

  static double StrayingCost(double coordinate) {
    const double x = std::abs(coordinate);
    if (x < 1) return 10 * std::max(x - 0.9, 0.0);
    return std::min(std::exp(2 * x - 2), 10.0);
  }

  int chasers_;
  int prey_;
  int obstacles_;
};

}  // namespace

MadeEnvironment MakeSimpleTag(std::string_view name, std::string_view params) {
  return Make<SimpleTag>(name, params, v1::SimpleTagParams());
}

}  // namespace troupe::mpe
