#include "core/attendant.h"

#include <memory>

#include "core/process.h"
#include "core/status.h"

namespace troupe {

absl::Status Attend(Role role, const Station& station, grpc::Service& service, Metrics& metrics,
                    absl::FunctionRef<void()> wait) {
  SetLogName(RoleName(role));
  CatchStopSignals();
  TROUPE_ASSIGN_OR_RETURN(const Credentials credentials,
                          LoadCredentials(station.credentials, role));
  TROUPE_RETURN_IF_ERROR(metrics.Serve(station.metrics_address));
  TROUPE_ASSIGN_OR_RETURN(const std::unique_ptr<RpcServer> server,
                          RpcServer::Start(station.address, credentials, &service));
  AnnounceAddresses(server->address(), metrics.address());
  wait();
  return absl::OkStatus();
}

}  // namespace troupe
