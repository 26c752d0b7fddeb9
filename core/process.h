// What a service needs to know about, and ask of, its own process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/files.h"

namespace troupe {

// The CPUs that this process can keep busy: the least of its affinity, its cgroups' quotas and
// TROUPE_CPUS. `root` is where /proc and /sys are.
int AvailableCpus(const Path& root = "/");

// Keeps freed memory for reuse. By default malloc hands large blocks back to the kernel, and a loop
// that allocates the same tensors again spends much of its time on page faults.
void RetainFreedMemory();

// From now on SIGINT, SIGTERM and SIGHUP ask for an orderly stop, unless they were being ignored,
// as under nohup.
void CatchStopSignals();
bool StopRequested();
// After three of one kind. A parent passes a request on as SIGTERM, beside the terminal's own.
bool StopIsUrgent();

// For a process with nothing to save: those signals end it at once, with status 0.
void ExitOnStopSignals();

// How a child process ended.
struct Exit {
  int code = 0;    // if it exited
  int signal = 0;  // if it was killed

  // From the status that waitpid gives.
  static Exit FromWait(int status);
  bool ok() const { return code == 0 && signal == 0; }
  std::string Describe() const;
};

// The null-terminated list that exec takes. It points into `words`.
std::vector<char*> Argv(std::vector<std::string>& words);

// Tells whoever started this service where it listens, in one line of JSON on standard output.
void AnnounceAddresses(std::string_view address, std::string_view metrics_address);

}  // namespace troupe
