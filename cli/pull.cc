#include <algorithm>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/live_run.h"
#include "core/log.h"
#include "core/run_directory.h"
#include "core/status.h"

namespace troupe {
namespace {

bool IsFolderOf(const RunDirectory& run, Path folder) {
  if (folder.filename() == run.checkpoints().filename()) folder = folder.parent_path();
  return folder == run.root() || folder == run.gifs() || folder == run.league() ||
         folder == run.best().root() ||
         (folder.parent_path() == run.before_changes() &&
          folder.filename().string().starts_with("step-"));
}

absl::Status Download(const LiveRun& run, const RunDirectory& copy) {
  grpc::ClientContext context;
  const auto stream = run.learner().Pull(&context, {});
  for (v1::PullResponse part; stream->Read(&part);) {
    const Path path = copy.root() / part.path();
    if (!IsFolderOf(copy, path.parent_path())) {
      return absl::DataLossError("the learner sent a file from outside a run directory");
    }
    TROUPE_RETURN_IF_ERROR(MakeDirectories(path.parent_path()));
    TROUPE_RETURN_IF_ERROR(AppendToFile(path, part.data()));
  }
  return run.Explain(stream->Finish());
}

}  // namespace

absl::StatusOr<Json> PullCommand(const LearnerPlace& place, Path output) {
  TROUPE_ASSIGN_OR_RETURN(const LiveRun run, LiveRun::Find(place));
  TROUPE_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, run.Status());
  for (int number = 1; output.empty(); ++number) {
    const Path free = NumberedRun(RunDirectory(status.run()).name(), number);
    if (!Exists(free)) output = free;
  }

  std::error_code error;
  if (Exists(output) &&
      !(std::filesystem::is_directory(output, error) && std::filesystem::is_empty(output, error))) {
    return absl::FailedPreconditionError(output.string() +
                                         " is not empty; choose another --output");
  }

  // A copy that is cut short leaves nothing that could pass for a run: the marker moves last.
  const RunDirectory partial(output / "pulling");
  const absl::Cleanup clean_up = [&] { std::filesystem::remove_all(partial.root(), error); };
  TROUPE_RETURN_IF_ERROR(Download(run, partial));
  std::vector<Path> entries(std::filesystem::directory_iterator(partial.root()), {});
  std::ranges::partition(entries, [&](const Path& entry) { return entry != partial.marker(); });
  for (const Path& entry : entries) {
    std::filesystem::rename(entry, output / entry.filename(), error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot write in " + output.string());
  }

  Json summary = ReadJson(RunDirectory(output).summary());
  if (!summary.is_object()) return absl::DataLossError("the run's summary.json is damaged");
  if (const RunDirectory copy(output); Exists(copy.standings()) && !Exists(copy.league()))
    LogWarning("the league is away, so the copy has no pool");
  summary["run_dir"] = output.string();
  return summary;
}

std::string DescribePull(const Json& result) {
  return absl::StrFormat("Copied the run as of its checkpoint at step %d\n%s%-20s %s\n",
                         result["env_steps"].get<int64_t>(), DescribeScores(result),
                         "run directory", result["run_dir"].get<std::string>());
}

}  // namespace troupe
