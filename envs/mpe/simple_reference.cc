#include "envs/mpe/particle_env.h"
#include "envs/mpe/scenarios.h"

namespace troupe::mpe {
namespace {

// Each of two agents knows which of three landmarks its partner should reach, and has ten words to
// say it with. Goal i is the one that agent i knows.
class SimpleReference : public Scenario {
 public:
  explicit SimpleReference(const v1::SimpleReferenceParams& params)
      : local_ratio_(params.local_ratio()) {}

  Setup setup() const override {
    return {.teams = {{.name = "agent", .size = 2, .speaks = true}},
            .landmarks = 3,
            .goals = 2,
            .words = 10,
            .metrics = {"goal_distance"}};
  }

  void Observe(const Scene& scene, int agent, Observation& out) const override {
    out.Add(scene.velocity[agent]);
    out.AddLandmarks(scene, agent);
    out.AddColour(scene.goal[agent], 0.75F, 0.25F);
    out.Add(scene.SpeechOf(1 - agent));
  }

  void Reward(const Scene& scene, absl::Span<float> rewards) const override {
    const double shared = MeanMiss(scene);
    for (const int agent : {0, 1}) {
      rewards[agent] = static_cast<float>(-(1 - local_ratio_) * shared -
                                          local_ratio_ * PartnersMiss(scene, agent));
    }
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    metrics[0] = static_cast<float>(MeanMiss(scene));
  }

 private:
  static double PartnersMiss(const Scene& scene, int agent) {
    return (scene.position[1 - agent] - scene.GoalPosition(agent)).Norm();
  }

  static double MeanMiss(const Scene& scene) {
    return (PartnersMiss(scene, 0) + PartnersMiss(scene, 1)) / 2;
  }

  double local_ratio_;
};

}  // namespace

MadeEnvironment MakeSimpleReference(std::string_view name, std::string_view params) {
  return Make<SimpleReference>(name, params, v1::SimpleReferenceParams());
}

}  // namespace troupe::mpe
