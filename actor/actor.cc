#include "actor/actor.h"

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
  AnnounceAddresses("", metrics.address());

  const std::shared_ptr<grpc::Channel> channel =
      OpenChannel(options.learner_address, credentials, Role::kLearner);
  // A learner that is only restarting is not worth a line in the log.
  constexpr absl::Duration kFirstWarning = absl::Seconds(5);
  absl::Time warn_at = absl::Now() + kFirstWarning;
  while (true) {
    Session session(channel, counters);
    absl::Status status = session.Run();
    if (!absl::IsUnavailable(status)) return status;
    if (session.welcomed()) warn_at = absl::Now() + kFirstWarning;
    if (absl::Now() >= warn_at) {
      LogWarning("still trying to reach the learner at ", options.learner_address, ": ",
                 status.message());
      warn_at = absl::Now() + absl::Minutes(1);
    }
    absl::SleepFor(absl::Milliseconds(50));
  }
}

}  // namespace troupe
