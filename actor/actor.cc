#include "actor/actor.h"

#include <algorithm>
#include <memory>

#include "absl/time/clock.h"
#include "actor/session.h"
#include "core/address.h"
#include "core/log.h"
#include "core/process.h"
#include "core/rpc.h"
#include "core/status.h"

namespace troupe {

absl::Status RunActor(const ActorOptions& options) {
  SetLogName("actor");
  ExitOnStopSignals();
  TROUPE_RETURN_IF_ERROR(CheckAddress(options.learner_address));
  TROUPE_ASSIGN_OR_RETURN(const Credentials credentials,
                          LoadCredentials(options.credentials, Role::kActor));
  Metrics metrics;
  ActorMetrics counters(metrics);
  TROUPE_RETURN_IF_ERROR(metrics.Serve(options.metrics_address));
  std::unique_ptr<RpcServer> health;
  if (!options.health_address.empty()) {
    TROUPE_ASSIGN_OR_RETURN(health, RpcServer::Start(options.health_address, credentials, nullptr));
  }
  AnnounceAddresses(health ? health->address() : "", metrics.address());
  // A learner that is only restarting is not worth a line in the log.
  constexpr absl::Duration kFirstWarning = absl::Seconds(5);
  absl::Time warn_at = absl::Now() + kFirstWarning;
  constexpr absl::Duration kFirstPause = absl::Milliseconds(20);
  absl::Duration pause = kFirstPause;
  while (true) {
    Session session(OpenChannel(options.learner_address, credentials, Role::kLearner), counters);
    absl::Status status = session.Run();
    if (!absl::IsUnavailable(status)) return status;
    if (session.welcomed()) {
      warn_at = absl::Now() + kFirstWarning;
      pause = kFirstPause;
    }
    if (absl::Now() >= warn_at) {
      LogWarning("still trying to reach the learner at ", options.learner_address, ": ",
                 status.message());
      warn_at = absl::Now() + absl::Minutes(1);
    }
    absl::SleepFor(pause);
    pause = std::min(2 * pause, absl::Milliseconds(500));
  }
}

}  // namespace troupe
