#include "cli/sweep_job.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/earlier_runs.h"
#include "core/log.h"
#include "core/status.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

// The end of a file, from no earlier than `start`. Empty if it cannot be read.
std::string Tail(const Path& path, int64_t start) {
  constexpr int64_t kMostBytes = 256 << 10;
  const absl::StatusOr<File> file = File::Open(path, O_RDONLY);
  if (!file.ok()) return "";
  start = std::max<int64_t>(start, lseek(file->descriptor(), 0, SEEK_END) - kMostBytes);
  std::string text(kMostBytes, '\0');
  text.resize(std::max<ssize_t>(0, pread(file->descriptor(), text.data(), text.size(), start)));
  return text;
}

}  // namespace

SweepJob::SweepJob(SweepRun run, RunDirectory directory)
    : run_(std::move(run)), directory_(std::move(directory)) {
  if (const absl::Status status =
          run_.refusal.ok() ? CheckSameExperiment(directory_, run_.config) : run_.refusal;
      !status.ok()) {
    Fail(status);
  } else if (Json summary = ReadJson(directory_.summary());
             SaysFinished(summary, run_.config.total_steps()) &&
             WasAskedFor(directory_, run_.config)) {
    summary_ = std::move(summary);
    state_ = State::kFinished;
  }
}

void SweepJob::Start(const std::string& launcher) {
  state_ = State::kRunning;
  if (const absl::Status status = Launch(launcher); !status.ok()) Fail(status);
}

absl::Status SweepJob::Launch(const std::string& launcher) {
  TROUPE_RETURN_IF_ERROR(MakeDirectories(directory_.root().parent_path()));
  TROUPE_RETURN_IF_ERROR(ReplaceFile(RequestOf(directory_), run_.yaml));
  TROUPE_ASSIGN_OR_RETURN(const File log, File::Open(Log(), O_WRONLY | O_CREAT | O_APPEND));
  log_start_ = lseek(log.descriptor(), 0, SEEK_END);
  // Only the launcher is read by the shell. The rest reaches it as separate words.
  TROUPE_ASSIGN_OR_RETURN(
      process_, ChildProcess::Start(
                    {"/bin/sh", "-c", absl::StrCat("exec </dev/null ", launcher, " \"$@\""), "sh",
                     OwnProgram(), "train", std::filesystem::absolute(RequestOf(directory_)),
                     "--run-dir", std::filesystem::absolute(directory_.root()), "--json"},
                    /*inherited=*/nullptr, &log));
  return absl::OkStatus();
}

void SweepJob::Poll() {
  const std::optional<Exit> exit = process_ != nullptr ? process_->PollExit() : std::nullopt;
  if (!exit) return;
  process_.reset();
  if (const absl::Status status = Conclude(*exit); !status.ok()) Fail(status);
}

// By what `train` printed: a launcher's own status proves nothing, and a shared disk may lag.
absl::Status SweepJob::Conclude(const Exit& exit) {
  const std::string output = Tail(Log(), log_start_);
  std::string_view complaint;
  std::string_view last;
  for (const std::string_view line : absl::StrSplit(output, '\n', absl::SkipWhitespace())) {
    last = line;
    if (const size_t start = line.find(R"({"env":)"); start != std::string_view::npos)
      summary_ = Json::parse(line.substr(start), nullptr, false);
    if (const size_t start = line.find("error: ");
        start != std::string_view::npos && complaint.empty())
      complaint = absl::StripPrefix(line.substr(start), "error: ");
  }
  if (exit.ok() && SaysFinished(summary_)) {
    state_ = State::kFinished;
    LogInfo(directory_.root().string(), " has finished");
    return absl::OkStatus();
  }
  if (StopRequested()) {
    state_ = State::kStopped;
    return absl::OkStatus();
  }
  std::string cause(complaint);
  if (summary_.is_object()) cause = "it was stopped before its end";
  if (cause.empty() && exit.ok())
    cause = "the launcher returned with no result; it must wait for its command, as srun does";
  if (cause.empty())
    cause = absl::StrCat("it ", exit.Describe(), exit.signal == 0 ? absl::StrCat(": ", last) : "");
  return absl::AbortedError(absl::StrCat(cause, " (see ", Log().string(), ")"));
}

void SweepJob::Fail(const absl::Status& status) {
  state_ = State::kFailed;
  error_ = Printable(status.message());
  LogWarning(directory_.root().string(), " has failed: ", error_);
}

void SweepJob::Stop() const {
  if (process_ != nullptr) process_->Signal(SIGTERM);
}

double SweepJob::FractionDone() const {
  if (state_ == State::kFinished || state_ == State::kFailed) return 1;
  // The second cell of the last whole row.
  const std::vector<std::string> lines = absl::StrSplit(Tail(directory_.metrics(), 0), '\n');
  if (lines.size() < 2) return 0;
  const std::vector<std::string_view> cells = absl::StrSplit(lines[lines.size() - 2], ',');
  double env_steps = 0;
  if (cells.size() < 2 || !absl::SimpleAtod(cells[1], &env_steps)) return 0;
  return std::min(1.0, env_steps / static_cast<double>(run_.config.total_steps()));
}

Json SweepJob::Describe() const {
  Json run = {{"variant", run_.variant},
              {"seed", run_.seed},
              {"run_dir", directory_.root().string()},
              {"state", state_ == State::kFinished ? "finished"
                        : state_ == State::kFailed ? "failed"
                                                   : "unfinished"}};
  if (state_ == State::kFinished) run["summary"] = summary_;
  if (state_ == State::kFailed) run["error"] = error_;
  return run;
}

}  // namespace troupe
