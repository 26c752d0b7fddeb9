#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/live_run.h"
#include "core/progress_text.h"
#include "core/standings.h"
#include "core/status.h"

namespace troupe {
namespace {

struct Bottleneck {
  std::string_view name;
  std::string advice;
};

Bottleneck FindBottleneck(const v1::GetStatusResponse& status) {
  if (FractionDone(status) >= 1) return {"none", "training has finished"};
  if (status.actors().empty()) return {"actors", "no actor is connected"};
  if (status.stalled()) {
    return {"stalled",
            absl::StrFormat("no round has finished for %.0f s; the actors' logs may say why",
                            status.seconds_since_update())};
  }
  if (status.steps_per_second() == 0) return {"none", "the first round is still being played"};
  if (std::max(status.updating_share(), status.preparing_share()) > 0.85) {
    return {"learner", "more actors would not help"};
  }
  double playing = 0;
  double sending = 0;
  for (const v1::ActorStatus& actor : status.actors()) {
    playing += actor.playing_share() / status.actors_size();
    sending += actor.sending_share() / status.actors_size();
  }
  if (sending > playing) return {"network", "actors take longer to send than to play"};
  if (playing + sending < 0.6) {
    return {"waiting",
            "the learner and the actors wait for each other; raise policy_lag, or rollout.envs"};
  }
  return {"actors", status.actors_size() < status.slots()
                        ? "more actors would help, given CPUs for them"
                        : "each has one slot; raise rollout.envs to use more"};
}

}  // namespace

absl::StatusOr<Json> StatusCommand(const LearnerPlace& place) {
  TROUPE_ASSIGN_OR_RETURN(const LiveRun run, LiveRun::Find(place));
  TROUPE_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, run.Status());
  const Bottleneck bottleneck = FindBottleneck(status);
  Json result = {{"run", status.run()},
                 {"env", status.env()},
                 {"device", status.device()},
                 {"progress", DescribeProgress(status)},
                 {"env_steps", status.env_steps()},
                 {"final_steps", status.final_steps()},
                 {"wall_seconds", status.wall_seconds()},
                 {"steps_per_second", status.steps_per_second()},
                 {"return_mean", status.has_return_mean() ? Json(status.return_mean()) : Json()},
                 {"policy_returns", std::map<std::string, double>(status.policy_returns().begin(),
                                                                  status.policy_returns().end())},
                 {"evaluation_return",
                  status.has_evaluation_return() ? Json(status.evaluation_return()) : Json()},
                 {"updating_share", status.updating_share()},
                 {"preparing_share", status.preparing_share()},
                 {"bottleneck", bottleneck.name},
                 {"advice", bottleneck.advice},
                 {"actors", Json::array()}};
  if (status.has_standings()) result["league"] = StandingsToJson(status.standings());
  for (const v1::ActorStatus& actor : status.actors()) {
    result["actors"].push_back({{"number", actor.number()},
                                {"name", actor.name()},
                                {"slots", actor.slots()},
                                {"steps_per_second", actor.steps_per_second()},
                                {"playing_share", actor.playing_share()},
                                {"sending_share", actor.sending_share()}});
  }
  return result;
}

std::string DescribeStatus(const Json& result) {
  const auto text = [](const Json& value) { return value.get<std::string>(); };
  const auto percent = [](const Json& share) { return 100 * share.get<double>(); };
  std::string lines = absl::StrFormat(
      "run         %s, %s on %s\nprogress    %s\nlearner     updating %.0f%% of the "
      "time\nbottleneck  %s: %s\n",
      text(result["run"]), text(result["env"]), text(result["device"]),
      absl::StripLeadingAsciiWhitespace(text(result["progress"])),
      percent(result["updating_share"]), text(result["bottleneck"]), text(result["advice"]));
  if (!result["actors"].empty())
    lines += "\nactor  slots  steps/s  playing  sending  host/process\n";
  for (const Json& actor : result["actors"]) {
    absl::StrAppendFormat(
        &lines, "%5d  %5d  %7s  %6.0f%%  %6.0f%%  %s\n", actor["number"].get<int>(),
        actor["slots"].get<int>(), Abbreviate(actor["steps_per_second"].get<double>()),
        percent(actor["playing_share"]), percent(actor["sending_share"]), text(actor["name"]));
  }
  if (result.contains("league")) lines += "\n" + DescribeStandings(result["league"]);
  return lines;
}

}  // namespace troupe
