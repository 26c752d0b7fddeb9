#include "cli/sweep_job.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/document.h"
#include "core/log.h"
#include "core/settings.h"
#include "core/status.h"
#include "play/stored_run.h"

namespace troupe {
namespace {

absl::StatusOr<v1::Config> ReadConfig(const Path& path) {
  TROUPE_ASSIGN_OR_RETURN(const Document document, Document::Read(path));
  return BindConfig(document);
}

// The same for any two ways of writing the same settings.
std::string Identity(const v1::Config& config) { return ToText(SettingsToJson(config)); }

// Empty if the file cannot be read.
std::string IdentityIn(const Path& path) {
  const absl::StatusOr<v1::Config> config = ReadConfig(path);
  return config.ok() ? Identity(*config) : "";
}

// By identity. A folder's name says only what varied in the grid that made it.
std::map<std::string, Path> EarlierRuns(const Path& output) {
  std::map<std::string, Path> runs;
  std::error_code ignored;
  for (const auto& variant : std::filesystem::directory_iterator(output, ignored)) {
    for (const auto& entry : std::filesystem::directory_iterator(variant, ignored)) {
      const RunDirectory run(entry.path());
      if (Exists(run.weights())) runs.emplace(IdentityIn(Path(run.root()) += ".yaml"), run.root());
    }
  }
  return runs;
}

// Leaves what decides the outcome: not where it runs, nor what is recorded.
v1::Config WithoutLogistics(v1::Config config) {
  config.clear_actors();
  config.clear_device();
  config.clear_learner();
  config.clear_checkpoint();
  config.clear_monitor();
  v1::EvaluationConfig evaluation;
  evaluation.set_greedy(config.evaluation().greedy());
  evaluation.set_max_episode_steps(config.evaluation().max_episode_steps());
  *config.mutable_evaluation() = evaluation;
  config.mutable_algorithm()->mutable_replay()->clear_save();
  v1::EnvConfig env;
  env.set_name(config.env().name());
  env.set_params(config.env().params());
  *config.mutable_env() = env;
  return config;
}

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

std::vector<SweepJob> SweepJob::Place(std::vector<SweepRun> runs, const Path& output) {
  std::map<std::string, Path> earlier = EarlierRuns(output);
  std::vector<SweepJob> jobs;
  jobs.reserve(runs.size());
  for (SweepRun& run : runs) {
    Path directory = output / run.variant / absl::StrCat("seed-", run.seed);
    const std::string identity = Identity(run.config);
    if (const auto same = earlier.extract(identity);
        same && IdentityIn(Path(directory) += ".yaml") != identity)
      directory = same.mapped();
    jobs.emplace_back(std::move(run), directory);
  }
  return jobs;
}

SweepJob::SweepJob(SweepRun run, const Path& directory)
    : run_(std::move(run)), directory_(directory) {
  if (const absl::Status status = run_.refusal.ok() ? CheckSameExperiment() : run_.refusal;
      !status.ok()) {
    Fail(status);
  } else if (Json summary = ReadJson(directory_.summary());
             SaysFinished(summary, run_.config.total_steps()) &&
             IdentityIn(Beside(".yaml")) == Identity(run_.config)) {
    summary_ = std::move(summary);
    state_ = State::kFinished;
  }
}

// `train` would resume with another batch size, say, and the scores would then pass for its own.
absl::Status SweepJob::CheckSameExperiment() const {
  if (!Exists(directory_.weights())) return absl::OkStatus();
  TROUPE_ASSIGN_OR_RETURN(
      v1::Config before,
      ReadConfig(Exists(Beside(".yaml")) ? Beside(".yaml") : directory_.config()));
  before.set_total_steps(std::max(before.total_steps(), run_.config.total_steps()));
  const std::vector<std::string> changes =
      AllChanges(WithoutLogistics(before), WithoutLogistics(run_.config));
  if (changes.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("it holds a run with other settings: ", absl::StrJoin(changes, "; "),
                   ". Change them back, or choose another --output"));
}

void SweepJob::Start(const std::string& launcher) {
  state_ = State::kRunning;
  if (const absl::Status status = Launch(launcher); !status.ok()) Fail(status);
}

absl::Status SweepJob::Launch(const std::string& launcher) {
  TROUPE_RETURN_IF_ERROR(MakeDirectories(directory_.root().parent_path()));
  TROUPE_RETURN_IF_ERROR(ReplaceFile(Beside(".yaml"), run_.yaml));
  TROUPE_ASSIGN_OR_RETURN(const File log,
                          File::Open(Beside(".log"), O_WRONLY | O_CREAT | O_APPEND));
  log_start_ = lseek(log.descriptor(), 0, SEEK_END);
  // Only the launcher is read by the shell. The rest reaches it as separate words.
  TROUPE_ASSIGN_OR_RETURN(
      process_,
      ChildProcess::Start({"/bin/sh", "-c", absl::StrCat("exec </dev/null ", launcher, " \"$@\""),
                           "sh", OwnProgram(), "train", std::filesystem::absolute(Beside(".yaml")),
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
  const std::string output = Tail(Beside(".log"), log_start_);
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
  return absl::AbortedError(absl::StrCat(cause, " (see ", Beside(".log").string(), ")"));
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
