#include "envs/python/worker.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "python_host.h"
#include "troupe/v1/env_config.pb.h"

namespace troupe {
namespace {

// The worker gets its descriptors from this one up, in the order that process.py has them.
constexpr int kFirstDescriptor = 3;
constexpr std::string_view kProgram = "/proc/self/fd/3";

// Timeouts count these, so that no time passes while the machine or the job is suspended.
constexpr absl::Duration kWait = absl::Milliseconds(50);

absl::Status CannotStart() { return absl::ErrnoToStatus(errno, "cannot start a Python worker"); }

// The user's own settings come first, and so count.
std::vector<std::string> WorkerEnvironment() {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  // Every core has a worker already, and the order of a set must not differ between them.
  for (const auto& [name, value] : {std::pair("OMP_NUM_THREADS", "1"),
                                    {"OPENBLAS_NUM_THREADS", "1"},
                                    {"PYTHONHASHSEED", "0"}}) {
    if (std::getenv(name) == nullptr) variables.push_back(absl::StrCat(name, "=", value));
  }
  return variables;
}

absl::StatusOr<pid_t> Spawn(const std::string& python, const std::vector<const File*>& handed) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup clean_up = [&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  };
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // What the user's code prints must stay out of Troupe's results.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  std::vector<File> copies;  // out of the way of the numbers that they are given
  for (int number = kFirstDescriptor; const File* file : handed) {
    copies.emplace_back(
        fcntl(file->descriptor(), F_DUPFD_CLOEXEC, kFirstDescriptor + std::ssize(handed)));
    if (copies.back().descriptor() < 0) return CannotStart();
    posix_spawn_file_actions_adddup2(&actions, copies.back().descriptor(), number++);
  }
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> command = {python, std::string(kProgram)};
  std::vector<std::string> variables = WorkerEnvironment();
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, python.c_str(), &actions, &attributes, Argv(command).data(),
                                 Argv(variables).data());
  if (error == 0) return pid;
  return SettingError("env.python", "cannot run ", python, ": ", std::strerror(error),
                      "; set env.python to the interpreter that has your environment's packages");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Worker>> Worker::Start(const v1::EnvConfig& config, Json first) {
  const Path directory = config.directory().empty() ? "." : config.directory();
  if (!Exists(directory)) {
    return SettingError("env.directory", "there is no folder ", directory.string(),
                        "; set env.directory to where the environment is now");
  }
  Path python = config.python();
  if (const char* home = std::getenv("HOME"); home != nullptr && config.python().starts_with("~/"))
    python = home + config.python().substr(1);  // which a shell leaves alone after "env.python="
  if (python.has_parent_path()) python = directory / python;

  std::unique_ptr<Worker> worker(new Worker());
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return CannotStart();
  worker->channel_ = File(ends[0]);
  const File channel(ends[1]);
  const timeval wait = absl::ToTimeval(kWait);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return CannotStart();
  const File lifeline(ends[0]);
  worker->lifeline_ = File(ends[1]);
  worker->shared_ = File(memfd_create("troupe-records", MFD_CLOEXEC));
  worker->last_words_ = File(memfd_create("troupe-last-words", MFD_CLOEXEC));
  const File program(memfd_create("troupe-host", MFD_CLOEXEC));
  if (write(program.descriptor(), kPythonHost, sizeof kPythonHost) != sizeof kPythonHost)
    return CannotStart();
  TROUPE_RETURN_IF_ERROR(worker->Reserve(0));
  TROUPE_ASSIGN_OR_RETURN(worker->pid_, Spawn(python, {&program, &channel, &worker->shared_,
                                                       &worker->last_words_, &lifeline}));
  first["directory"] = directory;
  worker->Ask(first);
  return worker;
}

Worker::~Worker() {
  if (pid_ > 0) {
    Dismiss();
    Ends(/*seconds=*/3);
    kill(-pid_, SIGKILL);
    if (!exit_) waitpid(pid_, nullptr, 0);
  }
  if (memory_ != nullptr) munmap(memory_, mapped_);
}

absl::Status Worker::Reserve(size_t bytes) {
  const size_t size = kHeaderBytes + bytes;
  if (size <= mapped_) return absl::OkStatus();
  if (ftruncate(shared_.descriptor(), static_cast<off_t>(size)) != 0) return CannotStart();
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, shared_.descriptor(), 0);
  if (memory == MAP_FAILED) return CannotStart();
  if (memory_ != nullptr) munmap(memory_, mapped_);
  memory_ = static_cast<std::byte*>(memory);
  mapped_ = size;
  return absl::OkStatus();
}

void Worker::Ask(const Json& request) const {
  const std::string line = request.is_null() ? "\n" : ToText(request) + "\n";
  for (size_t sent = 0; sent < line.size();) {
    const ssize_t size = send(channel_.descriptor(), &line[sent], line.size() - sent, MSG_NOSIGNAL);
    if (size < 0 && errno != EINTR) return;
    sent += std::max<ssize_t>(size, 0);
  }
}

absl::StatusOr<Json> Worker::Await(double timeout_seconds) {
  TROUPE_ASSIGN_OR_RETURN(const std::string line, ReadLine(timeout_seconds));
  if (line == "\n") return Json();
  Json reply = Json::parse(line, nullptr, false);
  if (!reply.is_object()) return absl::AbortedError("the worker's reply makes no sense");
  if (reply.contains("refusal")) return absl::FailedPreconditionError(reply.value("refusal", ""));
  if (reply.contains("exception"))
    return absl::AbortedError("the environment raised an exception\n" +
                              reply.value("exception", ""));
  return reply;
}

absl::StatusOr<std::string> Worker::ReadLine(double timeout_seconds) {
  const std::atomic_ref<int64_t> pulse(*reinterpret_cast<int64_t*>(memory_));
  int64_t last_pulse = -1;
  double quiet_seconds = 0;
  std::string line;
  while (!line.ends_with('\n')) {
    std::array<char, 4096> part;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const ssize_t size = read(channel_.descriptor(), part.data(), part.size());
    if (size > 0) line.append(part.data(), size);
    if (size > 0 || (size < 0 && errno == EINTR)) continue;
    if ((size == 0 || errno != EAGAIN) && !Ends(/*seconds=*/3))
      return Lost("the worker closed its channel");
    // A process that it forked can keep the channel open.
    if (Ends(0) && exit_) return Lost("the worker " + exit_->Describe());
    if (StopRequested()) return absl::CancelledError("stopped while waiting for the environment");
    const int64_t now = pulse.load(std::memory_order_relaxed);
    quiet_seconds =
        std::exchange(last_pulse, now) == now ? quiet_seconds + absl::ToDoubleSeconds(kWait) : 0;
    if (quiet_seconds >= timeout_seconds) {
      kill(pid_, SIGRTMAX);
      Ends(/*seconds=*/1);
      return Lost(absl::StrCat("the environment hung: it gave no answer in ", timeout_seconds,
                               " s; if it is only slow, raise env.step_timeout_seconds"));
    }
  }
  return line;
}

bool Worker::Ends(double seconds) {
  const absl::Time deadline = absl::Now() + absl::Seconds(seconds);
  while (!exit_) {
    if (int status = 0; waitpid(pid_, &status, WNOHANG) == pid_) {
      exit_ = Exit::FromWait(status);
    } else if (absl::Now() >= deadline) {
      return false;
    } else {
      absl::SleepFor(absl::Milliseconds(2));
    }
  }
  return true;
}

absl::Status Worker::Lost(const std::string& what) const {
  std::string words(size_t{16} << 10, '\0');
  words.resize(
      std::max<ssize_t>(0, pread(last_words_.descriptor(), words.data(), words.size(), 0)));
  std::string message = what;
  for (const std::string_view line : absl::StrSplit(words, '\n', absl::SkipWhitespace())) {
    if (!absl::StrContains(line, kProgram) && !absl::StrContains(line, "<frozen ") &&
        !line.starts_with("Extension modules"))
      absl::StrAppend(&message, "\n", line);
  }
  return absl::AbortedError(message);
}

}  // namespace troupe
