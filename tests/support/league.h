// A league with no learner, for tests to report to.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/league_settings.h"
#include "league/league.h"
#include "play/league_plan.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {

inline constexpr std::string_view kRockPaperScissors =
    "env: {name: matrix/rock_paper_scissors, params: {max_cycles: 2}}";

class LeagueRig {
 public:
  // `league` is what goes within the braces of that section.
  explicit LeagueRig(std::string_view league, std::string_view env = kRockPaperScissors,
                     std::string_view algorithm = "ippo") {
    Configure(league, env, algorithm);
  }

  // Opens the same pool again, as after a restart.
  void Configure(std::string_view league, std::string_view env = kRockPaperScissors,
                 std::string_view algorithm = "ippo") {
    plan = Must(
        PlanFromYaml(absl::StrCat(env, "\nalgorithm: {name: ", algorithm,
                                  "}\nrollout: {envs: 64, length: 10}\nleague: {", league, "}")));
    charter = CharterOf(plan);
    charter.set_pool("0123456789abcdef");
    Reopen();
  }

  void Reopen() {
    open.reset();
    open = Must(league::League::Open(path(), charter));
  }

  Path path() const { return folder.path() / "0123456789abcdef.sqlite"; }

  v1::ConsultRequest NextReport() {
    v1::ConsultRequest report = std::exchange(pending, {});
    *report.mutable_charter() = charter;
    report.set_serial(serial++);
    report.set_new_steps(plan.round_steps());
    return report;
  }

  v1::ConsultResponse Round() {
    const v1::ConsultRequest report = NextReport();
    Must(league::CheckReport(report));
    return Must(open->Consult(report));
  }

  // These go with the next report. Each snapshot has weights of its own.
  void Snapshot(int learner = 0, bool reset = false) {
    const LineUp seats = RandomLineUp(plan.env);
    for (int side = 0; side < charter.sides_size(); ++side) {
      PolicyWeights policy = seats[plan.teams.AgentsOf(side).front()].policy->weights();
      policy.parameters.back() = static_cast<float>(++snapshots);
      v1::Entrant& entrant = *pending.add_entrants();
      entrant.set_side(side);
      entrant.set_learner(learner);
      entrant.set_reset(reset);
      entrant.set_weights(EncodeWeights({policy}));
    }
  }

  void Enter(const std::string& member) {
    for (const v1::Entrant& entrant : Must(EntrantsOf(plan, member)))
      *pending.add_entrants() = entrant;
  }

  void Result(int64_t first, int64_t second, double win_rate, int games = 1000) {
    v1::Result& result = *pending.add_results();
    result.set_first(first);
    result.set_second(second);
    result.set_games(games);
    result.set_points(win_rate * games);
    result.set_margin((2 * win_rate - 1) * games);
  }

  // Has the pool grow by that many of the main learner's snapshots, a round apart.
  void Grow(int count) {
    for (int i = 0; i < count; ++i) {
      Snapshot();
      Round();
    }
  }

  std::vector<int64_t> Members() const {
    std::vector<int64_t> ids(open->pool().members().size());
    std::ranges::transform(open->pool().members(), ids.begin(), &league::Member::id);
    return ids;
  }

  int64_t Count(std::string_view query) const { return open->archive().database().Integer(query); }

  ScratchFolder folder;
  RunPlan plan;
  v1::Charter charter;
  std::unique_ptr<league::League> open;
  v1::ConsultRequest pending;
  int64_t serial = 0;
  int snapshots = 0;
};

}  // namespace troupe
