#include "core/health.h"

#include <google/protobuf/empty.pb.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/proto_utils.h>

#include <future>

#include "core/address.h"
#include "core/rpc.h"
#include "core/status.h"

namespace troupe {

absl::Status CheckHealth(const std::string& address, const Credentials& credentials, Role role) {
  TROUPE_RETURN_IF_ERROR(CheckAddress(address));
  // On the wire these are a HealthCheckRequest for the whole server, and a HealthCheckResponse.
  using google::protobuf::Empty;
  using google::protobuf::Int32Value;
  constexpr int kServing = 1;

  grpc::ClientContext context;
  SetTimeout(context, absl::Seconds(3));
  const Empty request;
  Int32Value response;
  std::promise<grpc::Status> answer;
  grpc::TemplatedGenericStub<Empty, Int32Value> stub(OpenChannel(address, credentials, role));
  stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &response,
                 [&](const grpc::Status& status) { answer.set_value(status); });
  const grpc::Status status = answer.get_future().get();
  if (status.ok() && response.value() == kServing) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat("the ", RoleName(role), " at ", address,
                                             " is not serving", status.ok() ? "" : ": ",
                                             status.error_message()));
}

}  // namespace troupe
