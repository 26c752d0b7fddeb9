#include "envs/matrix/games.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "envs/matrix/matrix_env.h"
#include "envs/matrix/payoff_table.h"
#include "envs/params.h"

namespace troupe::matrix {
namespace {

// `rules` makes the game from its `own` parameters, if it has any.
template <typename Rules, typename... Params>
MadeEnvironment Make(std::string_view name, std::string_view params, Rules rules, Params... own) {
  v1::MatrixParams common;
  TROUPE_ASSIGN_OR_RETURN(std::string resolved, BindParams(params, {&own..., &common}));
  if (common.has_observe_actions() && common.max_cycles() == 1)
    return SettingError("env.params.observe_actions",
                        "observe_actions has no effect unless max_cycles is above 1; remove it");
  TROUPE_ASSIGN_OR_RETURN(Game game, absl::StatusOr<Game>(rules(own...)));
  return MakeMatrixEnv(name, std::move(resolved), common, std::move(game));
}

MadeEnvironment ForTwo(std::string_view name, std::string_view params, std::string_view payoffs) {
  return Make(name, params, [&] { return ReadPayoffTable(payoffs, 2); });
}

Game Penalty(const v1::MatrixPenaltyParams& own) {
  return *ReadPayoffTable(
      absl::StrFormat("[[%1$.9g, 0, 10], [0, 2, 0], [10, 0, %1$.9g]]", -own.k()), 2);
}

// Action 0 idles and 1 works.
Game LazyAgent(const v1::MatrixLazyAgentParams& own) {
  return {.actions = std::vector(own.players(), 2), .pay = [](auto play, auto payoffs) {
            std::ranges::fill(payoffs, static_cast<float>(std::ranges::min(play)));
          }};
}

// Action 0 idles. Of the others, each player has one that adds 1 to the team's reward.
Game Contributions(const v1::MatrixContributionsParams& own) {
  return {.actions = std::vector(own.players(), own.actions()),
          .pay = [jobs = own.actions() - 1](auto play, auto payoffs) {
            int done = 0;
            for (int player = 0; const int action : play)
              done += action == 1 + player++ % jobs ? 1 : 0;
            std::ranges::fill(payoffs, static_cast<float>(done));
          }};
}

}  // namespace

MadeEnvironment MakeTable(std::string_view name, std::string_view params) {
  const auto read = [](const auto& own) { return ReadPayoffTable(own.payoffs(), own.players()); };
  return Make(name, params, read, v1::MatrixTableParams());
}

MadeEnvironment MakeCoordination(std::string_view name, std::string_view params) {
  return ForTwo(name, params, "[[2, 0], [0, 1]]");
}

MadeEnvironment MakeMatchingPennies(std::string_view name, std::string_view params) {
  return ForTwo(name, params, "[[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]]");
}

MadeEnvironment MakeRockPaperScissors(std::string_view name, std::string_view params) {
  return ForTwo(name, params,
                "[[0, [-1, 1], [1, -1]], [[1, -1], 0, [-1, 1]], [[-1, 1], [1, -1], 0]]");
}

// This and the next are from Claus and Boutilier (1998).
MadeEnvironment MakeClimbing(std::string_view name, std::string_view params) {
  return ForTwo(name, params, "[[11, -30, 0], [-30, 7, 0], [0, 6, 5]]");
}

MadeEnvironment MakePenalty(std::string_view name, std::string_view params) {
  return Make(name, params, Penalty, v1::MatrixPenaltyParams());
}

MadeEnvironment MakeLazyAgent(std::string_view name, std::string_view params) {
  return Make(name, params, LazyAgent, v1::MatrixLazyAgentParams());
}

MadeEnvironment MakeContributions(std::string_view name, std::string_view params) {
  return Make(name, params, Contributions, v1::MatrixContributionsParams());
}

}  // namespace troupe::matrix
