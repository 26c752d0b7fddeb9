#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "core/status.h"
#include "play/scores_json.h"
#include "play/stored_run.h"

namespace troupe {

absl::StatusOr<Json> RenderCommand(const MatchArguments& arguments, const Filming& filming,
                                   Path output) {
  if (output.empty()) output = SplitSelection(arguments.run).first.root() / "render.gif";
  if (!absl::EqualsIgnoreCase(output.extension().string(), ".gif"))
    return InvalidArgument("--output must end in .gif");
  TROUPE_ASSIGN_OR_RETURN(const Match match, Match::Load(arguments));
  TROUPE_ASSIGN_OR_RETURN(std::unique_ptr<Environment> env,
                          match.MakeEnvironment(ForFilming(match.plan.config.env())));
  const EnvSpec spec = env->spec();
  TROUPE_ASSIGN_OR_RETURN(const Film film, Shoot(std::move(env), match.programme, filming));
  if (output.has_parent_path()) TROUPE_RETURN_IF_ERROR(MakeDirectories(output.parent_path()));
  TROUPE_RETURN_IF_ERROR(ReplaceFile(output, film.gif));
  Json result = {{"output", output.string()},
                 {"env", spec.name},
                 {"frames", film.frames},
                 {"episodes", film.episodes.rows()},
                 {"cut_short", film.frames == filming.max_frames}};
  result.update(ToJson(Score(spec, match.plan.policies, film.episodes)));
  return result;
}

std::string DescribeRendering(const Json& result) {
  return absl::StrFormat("Drew %d frames of %s in %s%s\n%s", result["frames"].get<int>(),
                         result["env"].get<std::string>(), result["output"].get<std::string>(),
                         result["cut_short"].get<bool>() ? ", and stopped at --max-frames" : "",
                         result["episodes"] == 0 ? "" : DescribeScores(result));
}

}  // namespace troupe
