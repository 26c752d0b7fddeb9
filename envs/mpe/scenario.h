// The multi-agent particle environments of Lowe et al. (2017), with the rules of the `mpe2`
// package.
//
// Discs slide on a plane, and may speak. A scenario says who is there, what each one sees, and what
// it earns; ParticleEnv does the rest.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "envs/vec2.h"

namespace troupe::mpe {

struct Body {
  double radius = 0.05;
  bool collides = false;
};

// Alike agents, named NAME_0, NAME_1 and so on.
struct Team {
  std::string name;
  int size = 1;
  Body body;
  bool moves = true;
  bool speaks = false;
  double acceleration = 5;
  double max_speed = std::numeric_limits<double>::infinity();
};

struct Setup {
  std::vector<Team> teams;
  int landmarks = 0;
  Body landmark_body;
  double landmark_range = 1;  // landmarks start within this of the origin on each axis
  int goals = 0;              // landmarks drawn at random for each episode
  int words = 0;              // that a speaker chooses among
  std::vector<std::string> metrics;
  bool opposed = false;  // the teams play against each other
};

// One lane of the world, to read.
struct Scene {
  absl::Span<const Vec2> position;  // of each agent
  absl::Span<const Vec2> velocity;
  absl::Span<const Vec2> landmark;
  absl::Span<const int> goal;      // indices into `landmark`
  absl::Span<const float> speech;  // [agent][word]

  int agents() const { return static_cast<int>(position.size()); }
  Vec2 GoalPosition(int which = 0) const { return landmark[goal[which]]; }
  absl::Span<const float> SpeechOf(int agent) const {
    const size_t words = speech.size() / position.size();
    return speech.subspan(agent * words, words);
  }
};

// Writes one agent's observation, piece by piece.
class Observation {
 public:
  explicit Observation(float* values) : next_(values) {}

  const float* end() const { return next_; }

  void Add(Vec2 vector) {
    *next_++ = static_cast<float>(vector.x);
    *next_++ = static_cast<float>(vector.y);
  }
  void Add(absl::Span<const float> values) {
    for (const float value : values) *next_++ = value;
  }
  // Red, green and blue, of which `channel` is `bright`.
  void AddColour(int channel, float bright, float dim) {
    for (int c = 0; c < 3; ++c) *next_++ = c == channel ? bright : dim;
  }
  void AddLandmarks(const Scene& scene, int agent) {
    for (const Vec2 landmark : scene.landmark) Add(landmark - scene.position[agent]);
  }
  void AddOtherAgents(const Scene& scene, int agent) {
    for (int other = 0; other < scene.agents(); ++other) {
      if (other != agent) Add(scene.position[other] - scene.position[agent]);
    }
  }

 private:
  float* next_;
};

class Scenario {
 public:
  Scenario() = default;
  Scenario(const Scenario&) = delete;
  Scenario& operator=(const Scenario&) = delete;
  virtual ~Scenario() = default;

  virtual Setup setup() const = 0;
  // Must write the same amount for every member of a team, and at most 8 numbers per entity
  // plus 32.
  virtual void Observe(const Scene& scene, int agent, Observation& out) const = 0;
  virtual void Reward(const Scene& scene, absl::Span<float> rewards) const = 0;
  // setup().metrics, from an episode's last scene.
  virtual void Measure(const Scene& scene, absl::Span<float> metrics) const = 0;
};

// From `point` to the nearest of `others`.
inline double NearestDistance(Vec2 point, absl::Span<const Vec2> others) {
  double least = std::numeric_limits<double>::infinity();
  for (const Vec2 other : others) least = std::min(least, (other - point).SquaredNorm());
  return std::sqrt(least);
}

}  // namespace troupe::mpe
