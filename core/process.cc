#include "core/process.h"

#include <malloc.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace troupe {
namespace {

std::atomic<int> terminations{0};
std::atomic<int> interruptions{0};  // from the terminal

// `limit` is "QUOTA PERIOD", where an unlimited quota is "max" or -1.
int WithinQuota(int cpus, const std::string& limit) {
  const std::vector<std::string> words =
      absl::StrSplit(limit, absl::ByAnyChar(" \n"), absl::SkipEmpty());
  double quota = 0;
  double period = 0;
  if (words.size() != 2 || !absl::SimpleAtod(words[0], &quota) ||
      !absl::SimpleAtod(words[1], &period) || quota <= 0 || period <= 0) {
    return cpus;
  }
  return static_cast<int>(std::min<double>(cpus, std::ceil(quota / period)));
}

void HandleStopSignals(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup = {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

}  // namespace

int AvailableCpus(const Path& root) {
  cpu_set_t affinity;
  int cpus = sched_getaffinity(0, sizeof(affinity), &affinity) == 0
                 ? CPU_COUNT(&affinity)
                 : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  const char* share = std::getenv("TROUPE_CPUS");
  if (int most = 0; share != nullptr && absl::SimpleAtoi(share, &most) && most > 0)
    cpus = std::min(cpus, most);
  const auto read = [](const Path& path) { return ReadFile(path).value_or(""); };
  const std::string membership = read(root / "proc/self/cgroup");
  for (const std::string_view line : absl::StrSplit(membership, '\n', absl::SkipEmpty())) {
    // A quota may be set on any ancestor. Version 2 keeps it in one file, and version 1 in two.
    for (Path group = line.substr(line.rfind(':') + 1);; group = group.parent_path()) {
      const Path unified = root / "sys/fs/cgroup" / group.relative_path();
      const Path legacy = root / "sys/fs/cgroup/cpu" / group.relative_path();
      cpus = WithinQuota(cpus, read(unified / "cpu.max"));
      cpus = WithinQuota(cpus, absl::StrCat(read(legacy / "cpu.cfs_quota_us"), " ",
                                            read(legacy / "cpu.cfs_period_us")));
      if (!group.has_relative_path()) break;
    }
  }
  return cpus;
}

void RetainFreedMemory() {
  constexpr int kLargestThreshold = 32 << 20;  // glibc's own limit
  mallopt(M_MMAP_THRESHOLD, kLargestThreshold);
  mallopt(M_TRIM_THRESHOLD, 8 * kLargestThreshold);
  // Each arena keeps its own peak. With the default of eight per CPU, gRPC's threads would take
  // minutes to visit them all, and the process would grow meanwhile.
  mallopt(M_ARENA_MAX, AvailableCpus());
}

void CatchStopSignals() {
  HandleStopSignals([](int signal) { ++(signal == SIGTERM ? terminations : interruptions); });
}

bool StopRequested() { return terminations + interruptions > 0; }
bool StopIsUrgent() { return terminations > 2 || interruptions > 2; }

void ExitOnStopSignals() {
  HandleStopSignals([](int /*signal*/) { _exit(0); });
}

Exit Exit::FromWait(int status) {
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.code = WEXITSTATUS(status)};
}

std::string Exit::Describe() const {
  if (signal == 0) return absl::StrCat("exited with status ", code);
  return absl::StrCat("died of signal ", signal, " (", strsignal(signal), ")");
}

std::vector<char*> Argv(std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

void AnnounceAddresses(std::string_view address, std::string_view metrics_address) {
  absl::PrintF("{\"address\":\"%s\",\"metrics\":\"%s\"}\n", address, metrics_address);
  std::fflush(stdout);
}

}  // namespace troupe
