#include "envs/mpe/particle_env.h"
#include "envs/mpe/scenarios.h"

namespace troupe::mpe {
namespace {

// N good agents know which of N landmarks is the goal. They earn by having one of them near it and
// the adversary, who must guess, far from it.
class SimpleAdversary : public Scenario {
 public:
  explicit SimpleAdversary(const v1::SimpleAdversaryParams& params) : count_(params.n()) {}

  Setup setup() const override {
    return {.teams = {{.name = "adversary"}, {.name = "agent", .size = count_}},
            .landmarks = count_,
            .goals = 1,
            .metrics = {"goal_distance", "adversary_distance"},
            .opposed = true};
  }

  void Observe(const Scene& scene, int agent, Observation& out) const override {
    if (agent != kAdversary) out.Add(scene.GoalPosition() - scene.position[agent]);
    out.AddLandmarks(scene, agent);
    out.AddOtherAgents(scene, agent);
  }

  void Reward(const Scene& scene, absl::Span<float> rewards) const override {
    const double adversarys_miss = AdversarysMiss(scene);
    std::ranges::fill(rewards, static_cast<float>(adversarys_miss - TeamsMiss(scene)));
    rewards[kAdversary] = static_cast<float>(-adversarys_miss);
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    metrics[0] = static_cast<float>(TeamsMiss(scene));
    metrics[1] = static_cast<float>(AdversarysMiss(scene));
  }

 private:
  static constexpr int kAdversary = 0;

  static double AdversarysMiss(const Scene& scene) {
    return (scene.position[kAdversary] - scene.GoalPosition()).Norm();
  }

  static double TeamsMiss(const Scene& scene) {
    return NearestDistance(scene.GoalPosition(), scene.position.subspan(1));
  }

  int count_;
};

}  // namespace

MadeEnvironment MakeSimpleAdversary(std::string_view name, std::string_view params) {
  return Make<SimpleAdversary>(name, params, v1::SimpleAdversaryParams());
}

}  // namespace troupe::mpe
