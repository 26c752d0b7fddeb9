#include "cli/best_response.h"

#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "core/document.h"
#include "core/log.h"
#include "core/status.h"
#include "envs/registry.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

// The run's own, with a league whose only member is the run.
absl::StatusOr<Json> SettingsOf(const Match& match, int64_t steps) {
  TROUPE_ASSIGN_OR_RETURN(const Document stored,
                          Document::Parse(match.plan.ResolvedYaml(), "the run's settings"));
  Json settings = stored.root();
  for (const char* section : {"evaluation", "monitor", "device", "actors", "learner"})
    settings.erase(section);
  if (!IsInPython(match.plan.env.name)) settings["env"].erase("python");
  if (FamilyOf(match.plan.env.name) == nullptr) settings["env"].erase("directory");
  settings["total_steps"] = steps;
  settings["initial_weights"] = SplitSelection(match.own().name).first.root().string();
  constexpr int kLineUps = 32;
  settings["league"] = {{"matchmaking", "members"},
                        {"members", {{"target", {{"player", match.own().name}}}}},
                        {"teams", settings["league"].value("teams", Json::object())},
                        {"line_ups", kLineUps},
                        {"evaluation_share", 0}};
  return settings;
}

}  // namespace

absl::StatusOr<Json> TryBestResponse(Tournament& tournament, int64_t steps) {
  const Match& match = tournament.match();
  const Teams& teams = match.plan.teams;
  std::string folder = std::filesystem::temp_directory_path() / "troupe-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return absl::ErrnoToStatus(errno, "cannot make " + folder);
  const absl::Cleanup clean_up = [&] {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  };
  const RunArguments run = {.config = Path(folder) / "best-response.yaml",
                            .run_directory = Path(folder) / "run"};
  TROUPE_ASSIGN_OR_RETURN(const Json settings, SettingsOf(match, steps));
  TROUPE_RETURN_IF_ERROR(ReplaceFile(run.config, ToYaml(settings)));
  TROUPE_ASSIGN_OR_RETURN(const Json summary, TrainCommand(run));
  if (!SaysFinished(summary))
    return absl::AbortedError("stopped before the best response was trained");
  TROUPE_ASSIGN_OR_RETURN(const Player response, match.Find(run.run_directory));

  Json result = {{"env_steps", summary["env_steps"]}};
  double gain = 0;
  double variance = 0;
  for (int team = 0; team < teams.size(); ++team) {
    TROUPE_ASSIGN_OR_RETURN(const Tournament::Outcome before,
                            tournament.Play(match.own(), team, match.own()));
    TROUPE_ASSIGN_OR_RETURN(const Tournament::Outcome after,
                            tournament.Play(response, team, match.own()));
    result["teams"][teams.all[team].name] = {{"own_return", before.return_mean},
                                             {"response_return", after.return_mean}};
    gain += after.return_mean - before.return_mean;
    variance += std::pow(before.return_error, 2) + std::pow(after.return_error, 2);
  }
  result["gain"] = gain / teams.size();
  result["gain_error"] = std::sqrt(variance) / teams.size();
  return result;
}

std::string DescribeBestResponse(const Json& result) {
  std::string text = absl::StrFormat("%-20s %10s %14s\n", "team", "own return", "best response");
  for (const auto& [team, returns] : result["teams"].items()) {
    absl::StrAppendFormat(&text, "%-20s %10.3f %14.3f\n", Printable(team),
                          returns["own_return"].get<double>(),
                          returns["response_return"].get<double>());
  }
  const double gain = result["gain"];
  return absl::StrFormat("%sA response of %d steps gains %.3f +- %.3f a team, %s\n", text,
                         result["env_steps"].get<int64_t>(), gain,
                         result["gain_error"].get<double>(),
                         gain > 0 ? "so exploitability is at least about that"
                                  : "so it found no weakness; one with more steps may");
}

}  // namespace troupe
