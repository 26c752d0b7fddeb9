// Every gRPC link is made here, with mutual TLS, heartbeats and quick reconnection.
#pragma once

#include <grpcpp/generic/callback_generic_service.h>
#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/credentials.h"

namespace troupe {

// Connects on first use. After a failure open another: a channel whose name did not resolve waits
// up to two minutes to look again. The far end must hold `peer`'s certificate from the same
// cluster.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials, Role peer);

// Serves until destroyed, to clients with any of the cluster's certificates. Beside its own service
// it has gRPC's standard health service.
class RpcServer {
 public:
  // Port 0 picks a free one. `service` may be null, and must outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const std::string& address,
                                                          const Credentials& credentials,
                                                          grpc::Service* service);
  RpcServer(const RpcServer&) = delete;
  RpcServer& operator=(const RpcServer&) = delete;
  // Gives calls in flight a moment to finish, and then cancels them.
  ~RpcServer();

  const std::string& address() const { return address_; }

 private:
  RpcServer() = default;

  grpc::CallbackGenericService nothing_;  // gRPC will not start with only the health service
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

// Fails unless the caller's certificate is `role`'s.
absl::Status Authorize(const grpc::ServerContextBase& context, Role role);

void SetTimeout(grpc::ClientContext& context, absl::Duration timeout);

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

}  // namespace troupe
