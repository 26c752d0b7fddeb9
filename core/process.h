// What a service needs to know about, and ask of, its own process.
#pragma once

#include <string_view>

#include "core/files.h"

namespace troupe {

// The CPUs that this process can keep busy: the least of its affinity and its cgroups' quotas.
// `root` is where /proc and /sys are.
int AvailableCpus(const Path& root = "/");

// Keeps freed memory for reuse. By default malloc hands large blocks back to the kernel, and a loop
// that allocates the same tensors again spends much of its time on page faults.
void RetainFreedMemory();

// From now on SIGINT, SIGTERM and SIGHUP ask for an orderly stop, unless they were being ignored,
// as under nohup.
void CatchStopSignals();
bool StopRequested();
// After three of them. Two can be one request, passed on by a parent as well as by the terminal.
bool StopIsUrgent();

// For a process with nothing to save: those signals end it at once, with status 0.
void ExitOnStopSignals();

// Tells whoever started this service where it listens, in one line of JSON on standard output.
void AnnounceAddresses(std::string_view address, std::string_view metrics_address);

}  // namespace troupe
