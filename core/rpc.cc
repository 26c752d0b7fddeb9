#include "core/rpc.h"

#include <array>
#include <cstdlib>
#include <utility>

#include "absl/log/globals.h"
#include "absl/time/clock.h"
#include "core/address.h"
#include "core/status.h"
#include "core/wire.h"

namespace troupe {
namespace {

// The transport's own threads answer pings, so a process that is busy or slow stays connected, and
// one that is frozen or cut off is dropped within about six seconds.
constexpr std::array<std::pair<const char*, int>, 7> kLinkSettings = {{
    {GRPC_ARG_KEEPALIVE_TIME_MS, 1000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 5000},
    {"grpc.http2.ping_timeout_ms", 5000},
    {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    {GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0},
    {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, kMaxMessageBytes},
}};

// Each failure that matters comes back as a status, so gRPC's own log is for those who ask for it.
void QuietenGrpc() {
  if (std::getenv("GRPC_VERBOSITY") == nullptr)
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
}

}  // namespace

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials, Role peer) {
  QuietenGrpc();
  grpc::ChannelArguments arguments;
  for (const auto& [name, value] : kLinkSettings) arguments.SetInt(name, value);
  arguments.SetSslTargetNameOverride(CertificateName(peer));
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);  // the time allowed for one attempt
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  arguments.SetInt(GRPC_ARG_DNS_ARES_QUERY_TIMEOUT_MS, 4000);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);  // or else gRPC keeps copies of what was sent
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  const grpc::SslCredentialsOptions tls{.pem_root_certs = credentials.authority,
                                        .pem_private_key = credentials.key,
                                        .pem_cert_chain = credentials.certificate};
  return grpc::CreateCustomChannel(address, grpc::SslCredentials(tls), arguments);
}

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const std::string& address,
                                                            const Credentials& credentials,
                                                            grpc::Service* service) {
  QuietenGrpc();
  TROUPE_RETURN_IF_ERROR(CheckAddress(address));
  grpc::SslServerCredentialsOptions tls(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  tls.pem_root_certs = credentials.authority;
  tls.pem_key_cert_pairs.push_back({credentials.key, credentials.certificate});

  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  for (const auto& [name, value] : kLinkSettings) builder.AddChannelArgument(name, value);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // or two runs could share a port
  int port = 0;
  builder.AddListeningPort(address, grpc::SslServerCredentials(tls), &port);
  std::unique_ptr<RpcServer> server(new RpcServer);
  if (service != nullptr) {
    builder.RegisterService(service);
  } else {
    builder.RegisterCallbackGenericService(&server->nothing_);
  }
  server->server_ = builder.BuildAndStart();
  if (server->server_ == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", address,
        ": the port is taken, the address is not this host's, or the credentials are damaged"));
  }
  server->address_ = WithPort(address, port);
  return server;
}

RpcServer::~RpcServer() {
  if (server_) server_->Shutdown(absl::ToChronoTime(absl::Now() + absl::Seconds(1)));
}

absl::Status Authorize(const grpc::ServerContextBase& context, Role role) {
  const std::string wanted = CertificateName(role);
  for (const grpc::string_ref& name : context.auth_context()->GetPeerIdentity()) {
    if (name == wanted) return absl::OkStatus();
  }
  return absl::PermissionDeniedError(absl::StrCat("this call needs the certificate of ", wanted));
}

void SetTimeout(grpc::ClientContext& context, absl::Duration timeout) {
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
}

// The two libraries number their codes alike.
grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace troupe
