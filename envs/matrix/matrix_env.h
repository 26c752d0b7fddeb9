// Makes an Environment of a game in normal form, played once or repeatedly.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "envs/environment.h"
#include "troupe/v1/matrix.pb.h"

namespace troupe::matrix {

struct Game {
  std::vector<int> actions;  // how many each player has; the first is its default
  std::function<void(absl::Span<const int> play, absl::Span<float> payoffs)> pay;
  bool constant_sum = false;
};

// Player i is agent_i. It sees which player it is, so that players who share a policy can differ,
// and then any last play: its own action, and those of the players after it in turn. All are
// one-hot.
std::unique_ptr<Environment> MakeMatrixEnv(std::string_view name, std::string resolved_params,
                                           const v1::MatrixParams& common, Game game);

}  // namespace troupe::matrix
