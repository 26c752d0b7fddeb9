#include "envs/mpe/particle_env.h"
#include "envs/mpe/scenarios.h"

namespace troupe::mpe {
namespace {

// An agent heads for one of two landmarks. An adversary, who does not know which, earns by being
// near it while the agent is not, and may push.
class SimplePush : public Scenario {
 public:
  Setup setup() const override {
    return {.teams = {{.name = "adversary", .body = {.collides = true}},
                      {.name = "agent", .body = {.collides = true}}},
            .landmarks = 2,
            .goals = 1,
            .metrics = {"goal_distance"},
            .opposed = true};
  }

  void Observe(const Scene& scene, int agent, Observation& out) const override {
    out.Add(scene.velocity[agent]);
    // The landmarks are green and blue, and the agent wears its goal's colour.
    if (agent == kAgent) {
      out.Add(scene.GoalPosition() - scene.position[agent]);
      out.AddColour(1 + scene.goal[0], 0.75F, 0.25F);
    }
    out.AddLandmarks(scene, agent);
    if (agent == kAgent) {
      for (const int landmark : {0, 1}) out.AddColour(1 + landmark, 0.9F, 0.1F);
    }
    out.AddOtherAgents(scene, agent);
  }

  void Reward(const Scene& scene, absl::Span<float> rewards) const override {
    rewards[kAgent] = static_cast<float>(-Miss(scene, kAgent));
    rewards[kAdversary] = static_cast<float>(Miss(scene, kAgent) - Miss(scene, kAdversary));
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    metrics[0] = static_cast<float>(Miss(scene, kAgent));
  }

 private:
  static constexpr int kAdversary = 0;
  static constexpr int kAgent = 1;

  static double Miss(const Scene& scene, int agent) {
    return (scene.position[agent] - scene.GoalPosition()).Norm();
  }
};

}  // namespace

MadeEnvironment MakeSimplePush(std::string_view name, std::string_view params) {
  return Make<SimplePush>(name, params);
}

}  // namespace troupe::mpe
