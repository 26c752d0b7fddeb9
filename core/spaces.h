// What a Markov game looks like from outside: its agents, their spaces, and its abilities.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace troupe {

enum class Dtype : uint8_t { kFloat32, kInt32, kUint8 };

// An image or a board, as [height][width][channel].
struct Grid {
  int height = 0;
  int width = 0;
  int channels = 0;
  bool pixels = false;  // its values run up to 255

  int64_t size() const { return int64_t{height} * width * channels; }
  bool operator==(const Grid&) const = default;
};

struct ObservationSpace {
  std::vector<int> shape = {0};
  Dtype dtype = Dtype::kFloat32;  // kFloat32 or kUint8
  Grid grid;                      // what the numbers start with; may be empty

  int64_t size() const;
  bool operator==(const ObservationSpace&) const = default;
};

// Discrete parts, and then continuous dimensions. Either may be absent.
struct ActionSpace {
  std::vector<int> choices;  // of each discrete part
  std::vector<float> low;    // of each continuous dimension; may be infinite
  std::vector<float> high;

  static ActionSpace Discrete(std::vector<int> choices);
  static ActionSpace Box(int dimensions, float low, float high);

  int parts() const { return static_cast<int>(choices.size()); }
  int dimensions() const { return static_cast<int>(low.size()); }
  // Whether any of it is. All the action's numbers are then floats, and otherwise int32.
  bool continuous() const { return !low.empty(); }
  // Numbers in one action.
  int size() const { return parts() + dimensions(); }
  // Independent distributions in one action, each with its own log-probability.
  int heads() const { return parts() + (continuous() ? 1 : 0); }
  int logits() const;
  // The centre and scale that take a sample from -1 to 1 across a dimension, if it is bounded.
  std::pair<float, float> Stretch(int dimension) const;
  // What a policy network puts out: every part's logits, and then the Gaussian's mean.
  int outputs() const { return logits() + dimensions(); }
  bool operator==(const ActionSpace&) const = default;
};

// All the agents that have the same spaces.
struct AgentGroup {
  std::string name;
  std::vector<std::string> agents;
  ObservationSpace observation;
  ActionSpace action;
  bool masked = false;  // frames say which discrete actions are legal
  // JSON, for export: how a Python environment's own values map to these. Empty for plain arrays.
  std::string layout;

  int size() const { return static_cast<int>(agents.size()); }
};

// What an environment may offer beyond stepping.
enum class Ability : uint8_t {
  kSetState,

  kDefaultActionRewards,
  kGameTree,
  kRender,
};

// Where an agent is in the groups.
struct Membership {
  int group = 0;
  int member = 0;
};

// What a run's trajectories hold beyond the game itself.
struct Recording {
  int memory_size = 0;  // floats of recurrent state in each decision
  bool default_rewards = false;
  bool summed_rewards = false;  // the learner gives every agent the sum of everyone's
};

// Agents are numbered group by group.
struct EnvSpec {
  std::string name;
  std::string params;   // JSON, with every default filled in
  std::string version;  // of the rules: a revision, a package's version, a source file's hash
  std::vector<AgentGroup> groups;
  ObservationSpace state;            // if empty, the global state is all the observations
  std::vector<std::string> metrics;  // reported once for each episode
  std::vector<Ability> abilities;
  std::vector<std::string> scripts;  // the players that come with the game
  double step_seconds = 0;           // of one environment, if it was timed
  bool opposed = false;              // the agents are known to play against each other
  Recording recording;               // set by the run, not the environment

  int agent_count() const;
  int first_agent(int group) const;
  Membership Locate(int agent) const;
  const std::string& agent_name(int agent) const;
  bool Has(Ability ability) const;

  // The first thing that a policy for this game would find different in `other`, if there is any.
  std::optional<std::string> Mismatch(const EnvSpec& other) const;

  // Everything that two processes must agree on to be playing the same game, as named facts.
  std::map<std::string, std::string> Fingerprint() const;
};

std::string Describe(const ObservationSpace& space);
std::string Describe(const ActionSpace& space);

}  // namespace troupe
