// Keeps a run's services going on this machine.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "cli/child_process.h"
#include "cli/learner_launch.h"

namespace troupe {

// That `train` starts.
int ActorCount(const v1::Config& config);

// Starts the monitor and any league, the learner and the actors, each once those before have
// announced their addresses, and starts again any that dies. Destroying it kills them all.
class Supervisor {
 public:
  // `run` must outlive the supervisor.
  explicit Supervisor(const ClaimedRun& run);

  // Call it often. Never blocks. Fails when a service was given something that it cannot use, or
  // keeps dying.
  absl::Status Tend();

  // Training has got further than ever before, so earlier deaths are forgiven.
  void NoteProgress();

  // Starts nothing more, and has the learner save and exit.
  void Stop();

  // The learner has exited of its own accord.
  bool done() const { return done_; }
  // Empty until the learner has announced it.
  const std::string& learner_address() const { return services_[kLearner].address; }

 private:
  static constexpr size_t kMonitor = 0;
  static constexpr size_t kLeague = 1;  // which starts only if the run has one
  static constexpr size_t kLearner = 2;

  struct Service {
    std::string name;
    std::unique_ptr<ChildProcess> process;
    std::string address;  // kept across restarts, so that clients find it again
    std::string metrics_address;
    int deaths = 0;
    absl::Time start_at = absl::InfinitePast();
  };

  std::vector<std::string> Command(size_t index) const;
  absl::Status StartIfDue(size_t index);
  absl::Status Bury(size_t index, const Exit& exit);
  absl::Status WriteDirectory() const;

  const ClaimedRun& run_;
  std::vector<Service> services_;  // the actors follow the learner
  bool stopping_ = false;
  bool done_ = false;
};

}  // namespace troupe
