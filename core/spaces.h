// What a Markov game looks like from outside: its agents, their spaces, and its abilities.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace troupe {

enum class Dtype : uint8_t { kFloat32, kInt32, kUint8 };

struct ObservationSpace {
  std::vector<int> shape;
  Dtype dtype = Dtype::kFloat32;  // kFloat32 or kUint8

  int64_t size() const;
  bool operator==(const ObservationSpace&) const = default;
};

// Discrete, multi-discrete or continuous.
struct ActionSpace {
  std::vector<int> choices;  // of each discrete part; empty when continuous
  std::vector<float> low;    // of each continuous dimension; may be infinite
  std::vector<float> high;

  static ActionSpace Discrete(std::vector<int> choices);
  static ActionSpace Box(int dimensions, float low, float high);

  bool continuous() const { return choices.empty(); }
  // Numbers in one action.
  int size() const { return static_cast<int>(continuous() ? low.size() : choices.size()); }
  // Independent distributions in one action, each with its own log-probability.
  int heads() const { return continuous() ? 1 : size(); }
  // What a policy network puts out: every part's logits, or the Gaussian's mean.
  int outputs() const;
  bool operator==(const ActionSpace&) const = default;
};

// All the agents that have the same spaces.
struct AgentGroup {
  std::string name;
  std::vector<std::string> agents;
  ObservationSpace observation;
  ActionSpace action;
  bool masked = false;  // frames say which discrete actions are legal

  int size() const { return static_cast<int>(agents.size()); }
};

// What an environment may offer beyond stepping.
enum class Ability : uint8_t {
  kSetState,
  kChangeParams,
  kDefaultActionRewards,
  kGameTree,
  kRender,
};

// Where an agent is in the groups.
struct Membership {
  int group = 0;
  int member = 0;
};

// Agents are numbered group by group.
struct EnvSpec {
  std::string name;
  std::string params;   // JSON, with every default filled in
  std::string version;  // of the rules: a revision, a package's version, a source file's hash
  std::vector<AgentGroup> groups;
  int state_size = 0;                // 0: the global state is all the observations
  std::vector<std::string> metrics;  // reported once for each episode
  std::vector<Ability> abilities;

  int agent_count() const;
  int first_agent(int group) const;
  Membership Locate(int agent) const;
  const std::string& agent_name(int agent) const;
  bool Has(Ability ability) const;

  // Everything that two processes must agree on to be playing the same game, as named facts.
  std::map<std::string, std::string> Fingerprint() const;
};

std::string Describe(const ObservationSpace& space);
std::string Describe(const ActionSpace& space);

}  // namespace troupe
