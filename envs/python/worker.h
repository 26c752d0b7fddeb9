// One process of the user's Python, running python/troupe_host.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "core/files.h"
#include "core/json.h"
#include "core/process.h"

namespace troupe {

namespace v1 {
class EnvConfig;
}

// Requests and replies are lines of JSON on a socket. A request's "do" names a method of Host in
// python/troupe_host/host.py. The request to step, and a reply with nothing to say, are null,
// which is an empty line. Observations and actions stay in shared memory.
//
// The worker leads a process group, which ends with this object, or within seconds of this process.
class Worker {
 public:
  // However short the step timeout, importing and constructing get this long.
  static constexpr double kLeastStartSeconds = 600;

  // With `config`'s interpreter. The request `first` gains its directory, and is not waited for.
  static absl::StatusOr<std::unique_ptr<Worker>> Start(const v1::EnvConfig& config, Json first);

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // Grows the shared memory to at least `bytes` of records, which keep their contents.
  absl::Status Reserve(size_t bytes);
  std::byte* records() const { return memory_ + kHeaderBytes; }

  // Does not wait. If the worker has died, Await says so.
  void Ask(const Json& request) const;
  // `timeout_seconds` is for each call that the worker makes of the environment. Fails with
  // kAborted after an exception, a crash or a timeout, and with kFailedPrecondition if the
  // environment breaks its API.
  absl::StatusOr<Json> Await(double timeout_seconds);

  // Has it start closing its environments, which the destructor waits a moment for.
  void Dismiss() { channel_ = File(); }

 private:
  static constexpr size_t kHeaderBytes = 64;

  Worker() = default;
  absl::StatusOr<std::string> ReadLine(double timeout_seconds);
  // Whether it has ended, or does within `seconds`.
  bool Ends(double seconds);
  // `what` happened, at the place where Python says that it was.
  absl::Status Lost(const std::string& what) const;

  pid_t pid_ = 0;
  std::optional<Exit> exit_;
  File channel_;
  File lifeline_;    // never written; the worker's watchdog waits for it to close
  File last_words_;  // the traceback of a crash or a hang
  File shared_;
  std::byte* memory_ = nullptr;
  size_t mapped_ = 0;
};

}  // namespace troupe
