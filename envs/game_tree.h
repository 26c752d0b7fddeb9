// A small game, written out whole in sequence form (von Stengel, 1996).
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace troupe {

// A sequence is all that one agent has done so far. Agent i's empty one has the number i, and the
// others are each an action in a situation.
class GameTree {
 public:
  // An information set. Its observation must tell it apart from the agent's other ones.
  struct Situation {
    int agent;
    int parent;  // the sequence that leads here
    std::vector<float> observation;
    std::vector<uint8_t> legal;  // of each action
    int first = 0;               // the sequence of action 0
  };

  struct Leaf {
    double chance;
    std::vector<int> sequences;   // [agent]
    std::vector<double> returns;  // [agent]
  };

  explicit GameTree(int agents) : agents_(agents), sequences_(agents) {}

  int agents() const { return agents_; }
  int sequences() const { return sequences_; }
  // Each comes after the one that leads to it.
  const std::vector<Situation>& situations() const { return situations_; }
  const std::vector<Leaf>& leaves() const { return leaves_; }

  // Adds the situation unless it is known. Returns the sequence of its action 0.
  int Visit(Situation situation) {
    const auto [known, fresh] =
        firsts_.try_emplace({situation.agent, situation.observation}, sequences_);
    if (fresh) {
      situation.first = sequences_;
      sequences_ += static_cast<int>(situation.legal.size());
      situations_.push_back(std::move(situation));
    }
    return known->second;
  }

  void Add(Leaf leaf) { leaves_.push_back(std::move(leaf)); }

 private:
  int agents_;
  int sequences_;
  std::vector<Situation> situations_;
  std::vector<Leaf> leaves_;
  std::map<std::pair<int, std::vector<float>>, int> firsts_;
};

}  // namespace troupe
