// The start and the end of a service that the learner calls on: the league or the monitor.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/log.h"
#include "core/metrics.h"
#include "core/rpc.h"
#include "core/station.h"

namespace troupe {

// Serves both for as long as `wait` takes, which is to heed StopRequested().
absl::Status Attend(Role role, const Station& station, grpc::Service& service, Metrics& metrics,
                    absl::FunctionRef<void()> wait);

// Calls the method that has a service exit, and only warns if that fails.
template <typename Stub, typename Request, typename Response>
void Dismiss(Role role, Stub& stub,
             grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*)) {
  grpc::ClientContext context;
  context.set_wait_for_ready(true);
  SetTimeout(context, absl::Seconds(3));
  Response response;
  const grpc::Status status = (stub.*method)(&context, Request(), &response);
  if (!status.ok())
    LogWarning("cannot tell the ", RoleName(role), " to exit: ", status.error_message());
}

}  // namespace troupe
