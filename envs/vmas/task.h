// The tasks of VMAS (Bettini et al., 2022), with the rules of the `vmas` package.
//
// A task says who is there, what each agent sees, and what it earns; VmasEnv does the rest.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/random.h"
#include "envs/vmas/physics.h"

namespace troupe::vmas {

struct Setup {
  Physics physics;
  int agents = 0;
  int scripted = 0;   // moving discs that follow the agents
  int goals = 0;      // points that nothing touches
  int registers = 0;  // vectors that the task keeps from step to step
  int observation_size = 0;
  double action_range = 1;

  double collision_reward = 0;       // to an agent, for each moving disc that it touches
  std::vector<std::string> metrics;  // after "collisions"
};

// One lane.
struct Scene {
  absl::Span<Vec2> position;  // agents, scripted discs, obstacles and goals
  absl::Span<Vec2> velocity;  // of those that move
  absl::Span<Vec2> registers;
  int age;  // steps that have been played
};

class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  // Fails with a SettingError if the parameters cannot go together.
  virtual absl::StatusOr<Setup> MakeSetup() const = 0;
  // Gives a scene of zeros its positions.
  virtual void Place(const Scene& scene, RandomStream& random) const = 0;
  // `thrust` comes with the agents' actions, and leaves with the force on each moving disc.
  virtual void Drive(const Scene& /*scene*/, absl::Span<Vec2> /*thrust*/) const {}
  // Writes what follows the agent's position and velocity.
  virtual void Observe(const Scene& /*scene*/, int /*agent*/, float* /*out*/) const {}
  // Each agent is paid the fall in its cost, and the bonus.
  virtual void Cost(const Scene& scene, absl::Span<double> costs) const = 0;
  virtual double Bonus(const Scene& /*scene*/) const { return 0; }
  virtual bool IsOver(const Scene& /*scene*/) const { return false; }
  // Setup::metrics, from an episode's last scene.
  virtual void Measure(const Scene& scene, absl::Span<float> metrics) const = 0;
};

inline float* Write(Vec2 vector, float* out) {
  out[0] = static_cast<float>(vector.x);
  out[1] = static_cast<float>(vector.y);
  return out + 2;
}

// For a task in which each agent has a goal.
struct Goals {
  explicit Goals(const Scene& scene)
      : agents(scene.position.first(scene.velocity.size())),
        goals(scene.position.last(agents.size())) {}

  double Distance(size_t agent) const { return (agents[agent] - goals[agent]).Norm(); }
  double TotalDistance() const {
    double sum = 0;
    for (size_t agent = 0; agent < agents.size(); ++agent) sum += Distance(agent);
    return sum;
  }
  double ShareWithin(double reach) const {
    int count = 0;
    for (size_t agent = 0; agent < agents.size(); ++agent)
      count += (agents[agent] - goals[agent]).SquaredNorm() < reach * reach ? 1 : 0;
    return count / static_cast<double>(agents.size());
  }
  // "goal_distance" and "on_goal".
  void Measure(double reach, absl::Span<float> metrics) const {
    metrics[0] = static_cast<float>(TotalDistance() / static_cast<double>(agents.size()));
    metrics[1] = static_cast<float>(ShareWithin(reach));
  }

  absl::Span<const Vec2> agents;
  absl::Span<const Vec2> goals;
};

}  // namespace troupe::vmas
