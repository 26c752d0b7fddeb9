// Writes out a native environment's game tree, for the oracle test to compare.
//
// Reads {"name", "params"}. Each leaf has its chance, its returns, and each agent's observations
// and actions on the way there.
#include <iostream>
#include <vector>

#include "core/json.h"
#include "core/log.h"
#include "core/status.h"
#include "envs/registry.h"

namespace troupe {
namespace {

absl::Status WriteTree(const Json& request) {
  TROUPE_ASSIGN_OR_RETURN(
      const std::unique_ptr<Environment> env,
      MakeEnvironment(request.at("name").get<std::string>(), ToText(request.at("params"))));
  TROUPE_ASSIGN_OR_RETURN(const GameTree tree, env->Tree());
  std::vector<Json> paths(tree.sequences(), Json::array());
  for (const GameTree::Situation& situation : tree.situations()) {
    for (size_t action = 0; action < situation.legal.size(); ++action) {
      Json& path = paths[situation.first + action] = paths[situation.parent];
      path.push_back({situation.observation, situation.legal, action});
    }
  }
  Json leaves;
  for (const GameTree::Leaf& leaf : tree.leaves()) {
    Json& entry = leaves.emplace_back(Json{{"chance", leaf.chance}, {"returns", leaf.returns}});
    for (const int sequence : leaf.sequences) entry["paths"].push_back(paths[sequence]);
  }
  std::cout << leaves;
  return absl::OkStatus();
}

}  // namespace
}  // namespace troupe

int main() {
  try {
    return troupe::ReportExit(troupe::WriteTree(troupe::Json::parse(std::cin)));
  } catch (const std::exception& error) {
    return troupe::ReportExit(absl::InvalidArgumentError(error.what()));
  }
}
