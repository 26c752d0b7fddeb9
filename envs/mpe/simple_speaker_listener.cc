#include "envs/mpe/particle_env.h"
#include "envs/mpe/scenarios.h"

namespace troupe::mpe {
namespace {

// A speaker that cannot move sees the goal's colour, and a listener that cannot speak must get
// there. Both pay the squared distance.
class SimpleSpeakerListener : public Scenario {
 public:
  Setup setup() const override {
    return {.teams = {{.name = "speaker", .moves = false, .speaks = true}, {.name = "listener"}},
            .landmarks = 3,
            .goals = 1,
            .words = 3,
            .metrics = {"goal_distance"}};
  }

  void Observe(const Scene& scene, int agent, Observation& out) const override {
    if (agent == kSpeaker) {
      out.AddColour(scene.goal[0], 0.65F, 0.15F);
      return;
    }
    out.Add(scene.velocity[agent]);
    out.AddLandmarks(scene, agent);
    out.Add(scene.SpeechOf(kSpeaker));
  }

  void Reward(const Scene& scene, absl::Span<float> rewards) const override {
    rewards[kSpeaker] = rewards[kListener] = static_cast<float>(-Miss(scene).SquaredNorm());
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    metrics[0] = static_cast<float>(Miss(scene).Norm());
  }

 private:
  static constexpr int kSpeaker = 0;
  static constexpr int kListener = 1;

  static Vec2 Miss(const Scene& scene) { return scene.position[kListener] - scene.GoalPosition(); }
};

}  // namespace

MadeEnvironment MakeSimpleSpeakerListener(std::string_view name, std::string_view params) {
  return Make<SimpleSpeakerListener>(name, params);
}

}  // namespace troupe::mpe
