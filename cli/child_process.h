// Starting other programs.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/files.h"
#include "core/process.h"

namespace troupe {

Path OwnProgram();

// Replaces this process with `command`, which inherits `inherited`. Returns only on failure.
absl::Status Exec(std::vector<std::string> command, const File& inherited);

// A child never outlives this object, or this process however it dies.
class ChildProcess {
 public:
  // Call it from the main thread: the kernel kills the child when the starting thread ends. All its
  // output goes to `log`, if there is one.
  static absl::StatusOr<std::unique_ptr<ChildProcess>> Start(std::vector<std::string> command,
                                                             const File* inherited,
                                                             const File* log = nullptr);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t pid() const { return pid_; }

  // The line of AnnounceAddresses, the first time that it is there. Lines that a library prints
  // before it go to the log. Never blocks.
  std::optional<std::string> PollAnnouncement();
  // Never blocks.
  std::optional<Exit> PollExit();

  void Signal(int signal) const;

 private:
  ChildProcess(pid_t pid, File output) : pid_(pid), output_(std::move(output)) {}

  pid_t pid_;
  File output_;
  std::string line_;
  std::optional<Exit> exit_;
};

}  // namespace troupe
