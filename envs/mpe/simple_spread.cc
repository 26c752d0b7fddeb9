#include "envs/mpe/particle_env.h"
#include "envs/mpe/scenarios.h"

namespace troupe::mpe {
namespace {

// N agents share the cost of each landmark's distance to its nearest agent, and each pays for its
// own collisions.
class SimpleSpread : public Scenario {
 public:
  explicit SimpleSpread(const v1::SimpleSpreadParams& params)
      : count_(params.n()), local_ratio_(params.local_ratio()) {}

  Setup setup() const override {
    return {.teams = {{.name = "agent", .size = count_, .body = {kRadius, /*collides=*/true}}},
            .landmarks = count_,
            .metrics = {"landmark_distance"}};
  }

  void Observe(const Scene& scene, int agent, Observation& out) const override {
    out.Add(scene.velocity[agent]);
    out.Add(scene.position[agent]);
    out.AddLandmarks(scene, agent);
    out.AddOtherAgents(scene, agent);
    // mpe2 leaves room for two words from each of the others, who never speak.
    for (int other = 1; other < count_; ++other) out.Add(Vec2());
  }

  void Reward(const Scene& scene, absl::Span<float> rewards) const override {
    const double uncovered = Uncovered(scene);
    for (int agent = 0; agent < count_; ++agent) {
      int collisions = -1;  // it is always within reach of itself
      for (const Vec2 other : scene.position) {
        collisions += (other - scene.position[agent]).SquaredNorm() < 4 * kRadius * kRadius ? 1 : 0;
      }
      rewards[agent] =
          static_cast<float>(-(1 - local_ratio_) * uncovered - local_ratio_ * collisions);
    }
  }

  void Measure(const Scene& scene, absl::Span<float> metrics) const override {
    metrics[0] = static_cast<float>(Uncovered(scene) / count_);
  }

 private:
  static constexpr double kRadius = 0.15;

  static double Uncovered(const Scene& scene) {
    double sum = 0;
    for (const Vec2 landmark : scene.landmark) sum += NearestDistance(landmark, scene.position);
    return sum;
  }

  int count_;
  double local_ratio_;
};

}  // namespace

MadeEnvironment MakeSimpleSpread(std::string_view name, std::string_view params) {
  return Make<SimpleSpread>(name, params, v1::SimpleSpreadParams());
}

}  // namespace troupe::mpe
