#include <algorithm>

#include "envs/mpe/particle_env.h"
#include "envs/mpe/scenarios.h"

namespace troupe::mpe {
namespace {

// A speaker that cannot move sees the goal's colour, and a listener that cannot speak must get
// there. Both pay the squared distance.
class SimpleSpeakerListener : public Scenario {
 public:
  explicit SimpleSpeakerListener(const v1::SimpleSpeakerListenerParams& params)
      : complementary_(params.colours() == v1::COLOURS_CMY),
        farthest_(params.target() == v1::TARGET_FARTHEST) {}

  Setup setup() const override {
    return {.teams = {{.name = "speaker", .moves = false, .speaks = true}, {.name = "listener"}},
            .landmarks = 3,
            .goals = 1,
            .words = 3,
            .metrics = {"goal_distance"}};
  }

  void Observe(const Scene& scene, int agent, Observation& out) const override {
    if (agent == kSpeaker) {
      out.AddColour(scene.goal[0], complementary_ ? kDim : kBright,
                    complementary_ ? kBright : kDim);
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
  static constexpr float kBright = 0.65F;
  static constexpr float kDim = 0.15F;

  Vec2 Miss(const Scene& scene) const {
    const Vec2 goal = scene.GoalPosition();
    const auto from_goal = [&](Vec2 landmark) { return (landmark - goal).SquaredNorm(); };
    return scene.position[kListener] -
           (farthest_ ? std::ranges::max(scene.landmark, {}, from_goal) : goal);
  }

  bool complementary_;
  bool farthest_;
};

}  // namespace

MadeEnvironment MakeSimpleSpeakerListener(std::string_view name, std::string_view params) {
  return Make<SimpleSpeakerListener>(name, params, v1::SimpleSpeakerListenerParams());
}

}  // namespace troupe::mpe
