#include "cli/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "core/log.h"
#include "core/status.h"

namespace troupe {
namespace {

absl::Status CannotRun(const std::string& program) {
  return absl::ErrnoToStatus(errno, "cannot run " + program);
}

}  // namespace

Path OwnProgram() {
  // Remembered, because once the program is rebuilt the link names a deleted file.
  static const Path* const program = [] {
    std::error_code error;
    return new Path(std::filesystem::read_symlink("/proc/self/exe", error));
  }();
  return *program;
}

absl::Status Exec(std::vector<std::string> command, const File& inherited) {
  fcntl(inherited.descriptor(), F_SETFD, 0);
  execv(command[0].c_str(), Argv(command).data());
  return CannotRun(command[0]);
}

absl::StatusOr<std::unique_ptr<ChildProcess>> ChildProcess::Start(std::vector<std::string> command,
                                                                  const File* inherited,
                                                                  const File* log) {
  std::array<int, 2> ends{};
  if (access(command[0].c_str(), X_OK) != 0 || pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
    return CannotRun(command[0]);
  }
  File reading(ends[0]);
  const File writing(ends[1]);
  const std::vector<char*> argv = Argv(command);
  const pid_t parent = getpid();
  // Until the child has dropped this process's handler, that handler would swallow its SIGTERM.
  sigset_t blocked;
  sigset_t usual;
  sigfillset(&blocked);
  pthread_sigmask(SIG_SETMASK, &blocked, &usual);
  const pid_t pid = fork();
  if (pid == 0) std::signal(SIGTERM, SIG_DFL);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  if (pid < 0) return CannotRun(command[0]);
  if (pid == 0) {
    // Other threads' locks are held for ever here, so nothing may allocate.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2((log != nullptr ? *log : writing).descriptor(), STDOUT_FILENO);
    if (log != nullptr) dup2(log->descriptor(), STDERR_FILENO);
    if (inherited != nullptr) fcntl(inherited->descriptor(), F_SETFD, 0);
    if (getppid() == parent) execv(argv[0], argv.data());
    _exit(kExitFailure);
  }
  return std::unique_ptr<ChildProcess>(new ChildProcess(pid, std::move(reading)));
}

ChildProcess::~ChildProcess() {
  if (exit_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::optional<std::string> ChildProcess::PollAnnouncement() {
  for (char letter = 0; output_.descriptor() >= 0 && read(output_.descriptor(), &letter, 1) == 1;) {
    if (letter != '\n') {
      line_ += letter;
    } else if (line_.starts_with(R"({"address":)")) {
      output_ = File();
      return line_;
    } else {
      LogInfo(std::exchange(line_, ""));
    }
  }
  return std::nullopt;
}

std::optional<Exit> ChildProcess::PollExit() {
  if (int status = 0; !exit_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_ = Exit::FromWait(status);
  }
  return exit_;
}

void ChildProcess::Signal(int signal) const {
  if (!exit_) kill(pid_, signal);
}

}  // namespace troupe
