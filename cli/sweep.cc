#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "cli/commands.h"
#include "cli/earlier_runs.h"
#include "cli/progress_bar.h"
#include "cli/sweep_job.h"
#include "core/log.h"
#include "core/progress_text.h"
#include "core/status.h"
#include "results/statistics.h"

namespace troupe {
namespace {

using State = SweepJob::State;

int64_t Count(const std::vector<SweepJob>& jobs, State state) {
  return std::ranges::count(jobs, state, &SweepJob::state);
}

// Runs waste least with one CPU each, so as many go side by side as there are CPUs and memory for.
int RunsAtOnce(const SweepArguments& arguments, const std::vector<SweepRun>& runs) {
  constexpr int64_t kLaunchedAtOnce = 32;
  constexpr int64_t kServiceBytes = int64_t{512} << 20;  // with room for Python
  int64_t most = arguments.jobs > 0 ? arguments.jobs : kLaunchedAtOnce;
  if (arguments.jobs == 0 && arguments.launcher.empty()) {
    const int64_t bytes =
        kServiceBytes + std::ranges::max_element(runs, {}, &SweepRun::learner_bytes)->learner_bytes;
    most = std::min<int64_t>(AvailableCpus(), MachineBytes() / 4 * 3 / bytes);
  }
  return static_cast<int>(std::clamp<int64_t>(most, 1, std::ssize(runs)));
}

std::vector<SweepJob> MakeJobs(std::vector<SweepRun> runs, const Path& output) {
  EarlierRuns earlier(output);
  std::vector<SweepJob> jobs;
  jobs.reserve(runs.size());
  for (SweepRun& run : runs) {
    const RunDirectory named(output / run.variant / absl::StrCat("seed-", run.seed));
    const RunDirectory directory = run.refusal.ok() ? earlier.Take(run.config, named) : named;
    jobs.emplace_back(std::move(run), directory);
  }
  return jobs;
}

// Keeps count of how much of the whole is done, and guesses the time left from this start's pace.
class Tracker {
 public:
  explicit Tracker(const std::vector<SweepJob>& jobs) : jobs_(jobs), done_(jobs.size()) {
    std::ranges::transform(jobs, done_.begin(), &SweepJob::FractionDone);
    done_at_start_ = FractionDone();
  }

  void Show() {
    for (size_t i = 0; i < jobs_.size(); ++i) {
      if (jobs_[i].state() != State::kWaiting) done_[i] = jobs_[i].FractionDone();
    }
    const double done = FractionDone();
    std::string text = absl::StrFormat("%3d%%  %d/%d runs finished  %d running",
                                       static_cast<int>(100 * done), Count(jobs_, State::kFinished),
                                       jobs_.size(), Count(jobs_, State::kRunning));
    if (const int64_t failed = Count(jobs_, State::kFailed); failed > 0)
      absl::StrAppend(&text, "  ", failed, " failed");
    if (done > done_at_start_)
      absl::StrAppend(
          &text, "  ",
          Clock(absl::ToDoubleSeconds(absl::Now() - start_) * (1 - done) / (done - done_at_start_)),
          " left");
    bar_.Show(done, text);
  }

 private:
  double FractionDone() const {
    return std::reduce(done_.begin(), done_.end()) / static_cast<double>(done_.size());
  }

  const std::vector<SweepJob>& jobs_;
  std::vector<double> done_;
  double done_at_start_ = 0;
  absl::Time start_ = absl::Now();
  ProgressBar bar_;
};

absl::Status Work(std::vector<SweepJob>& jobs, int at_once, const std::string& launcher) {
  Tracker tracker(jobs);
  bool stopping = false;
  for (int tick = 1;; ++tick) {
    if (StopIsUrgent())
      return absl::AbortedError("stopped without saving; the last checkpoints stand");
    if (StopRequested() && !std::exchange(stopping, true))
      std::ranges::for_each(jobs, &SweepJob::Stop);
    std::ranges::for_each(jobs, &SweepJob::Poll);
    int64_t running = Count(jobs, State::kRunning);
    for (SweepJob& job : jobs) {
      if (stopping || running == at_once || job.state() != State::kWaiting) continue;
      job.Start(launcher);
      running += job.state() == State::kRunning ? 1 : 0;
    }
    if (running == 0) return absl::OkStatus();
    if (tick % 50 == 0) tracker.Show();
    absl::SleepFor(absl::Milliseconds(20));
  }
}

// Its row, up to its name.
std::string DescribeVariant(const Json& runs) {
  std::vector<double> returns;
  std::string_view source;
  for (const Json& run : runs) {
    if (!run.contains("summary")) continue;
    const bool evaluated = run["summary"].contains("evaluation");
    const Json& score = (evaluated ? run["summary"]["evaluation"] : run["summary"])["return_mean"];
    returns.push_back(score.is_number() ? score.get<double>() : NAN);
    source = evaluated ? "evaluation" : "training";
  }
  const std::string count = absl::StrCat(returns.size(), "/", runs.size());
  if (returns.empty()) return absl::StrFormat("%8s %43s", count, "");
  return absl::StrFormat("%8s %9.2f %9.2f %9.2f  %-10s  ", count, Mean({returns}),
                         std::ranges::min(returns), std::ranges::max(returns), source);
}

}  // namespace

absl::StatusOr<Json> SweepCommand(const SweepArguments& arguments) {
  TROUPE_ASSIGN_OR_RETURN(std::vector<SweepRun> runs, Expand(arguments.grid));
  if (std::ranges::none_of(runs, [](const SweepRun& run) { return run.refusal.ok(); }))
    return runs.front().refusal;
  const Path output =
      arguments.output.empty() ? NumberedRun(arguments.grid.Name(), 1) : arguments.output;
  if (Exists(RunDirectory(output).marker()))
    return InvalidArgument(output.string(), " is a run directory; choose another --output");
  TROUPE_RETURN_IF_ERROR(MakeDirectories(output));
  TROUPE_ASSIGN_OR_RETURN(const File lock, File::Open(output / "troupe-sweep", O_RDWR | O_CREAT));
  TROUPE_ASSIGN_OR_RETURN(const bool locked, Lock(lock, absl::Seconds(1)));
  if (!locked)
    return absl::FailedPreconditionError(
        output.string() + " is in use by another sweep; stop it or choose another --output");

  CatchStopSignals();
  const int at_once = RunsAtOnce(arguments, runs);
  std::string share;
  if (arguments.launcher.empty()) {
    // It depends on the whole grid and not on what is left, for a learner's threads change its last
    // bits.
    const int cpus = std::max(1, AvailableCpus() / at_once);
    setenv("TROUPE_CPUS", absl::StrCat(cpus).c_str(), /*replace=*/1);
    share = absl::StrCat(", with ", cpus, cpus == 1 ? " CPU" : " CPUs", " each");
  }
  std::vector<SweepJob> jobs = MakeJobs(std::move(runs), output);
  LogInfo(Count(jobs, State::kWaiting), " of ", jobs.size(), " runs to make in ", output.string(),
          ", ", at_once, " at a time", share);
  TROUPE_RETURN_IF_ERROR(Work(jobs, at_once, arguments.launcher));

  Json result = {{"output", output.string()},
                 {"finished", Count(jobs, State::kFinished)},
                 {"failed", Count(jobs, State::kFailed)},
                 {"unfinished", Count(jobs, State::kWaiting) + Count(jobs, State::kStopped)}};
  for (const SweepJob& job : jobs) result["runs"].push_back(job.Describe());
  return result;
}

std::string DescribeSweep(const Json& result) {
  Json variants;  // which keeps their order
  for (const Json& run : result["runs"]) variants[run["variant"].get<std::string>()].push_back(run);
  std::string text = absl::StrFormat("%8s %9s %9s %9s  %-10s  %s\n", "finished", "return", "least",
                                     "most", "from", "variant");
  for (const auto& [variant, runs] : variants.items())
    absl::StrAppend(&text, DescribeVariant(runs), variant, "\n");
  text += "\n";
  if (result["failed"] != 0)
    absl::StrAppend(&text, result["failed"].get<int>(),
                    " failed, for the reasons above. Once that is mended, the same command tries "
                    "them again.\n");
  if (result["unfinished"] != 0)
    absl::StrAppend(&text, "Stopped with ", result["unfinished"].get<int>(),
                    " unfinished. The same command resumes.\n");
  if (result["finished"] != 0)
    absl::StrAppend(&text, "For curves and intervals: troupe report ",
                    result["output"].get<std::string>(), "\n");
  return text;
}

}  // namespace troupe
