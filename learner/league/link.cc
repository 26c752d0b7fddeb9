#include "learner/league/link.h"

#include "core/attendant.h"
#include "core/rpc.h"
#include "core/status.h"
#include "troupe/v1/league.grpc.pb.h"

namespace troupe {
namespace {

using Stub = v1::LeagueService::Stub;

std::unique_ptr<Stub> Connect(const std::string& address, const Credentials& credentials) {
  return v1::LeagueService::NewStub(OpenChannel(address, credentials, Role::kLeague));
}

}  // namespace

LeagueCalls LeagueLink::Calls() const {
  const auto stub = std::make_shared<std::unique_ptr<Stub>>();
  const auto calling = [&]<typename Request, typename Response>(grpc::Status (Stub::*method)(
                           grpc::ClientContext*, const Request&, Response*)) {
    return [*this, stub, method](const Request& request) -> absl::StatusOr<Response> {
      if (*stub == nullptr) *stub = Connect(address_, credentials_);
      grpc::ClientContext context;
      // Heartbeats find a league that is frozen, long before this.
      SetTimeout(context, absl::Minutes(5));
      Response response;
      absl::Status status = FromGrpc((**stub.*method)(&context, request, &response));
      if (status.ok()) return response;
      stub->reset();
      return status;
    };
  };
  return {calling(&Stub::Consult), calling(&Stub::GetSnapshots)};
}

absl::Status LeagueLink::CopyPool(const std::string& pool,
                                  absl::FunctionRef<bool(std::string_view)> take) const {
  const std::unique_ptr<Stub> stub = Connect(address_, credentials_);
  grpc::ClientContext context;
  v1::CopyPoolRequest request;
  request.set_pool(pool);
  const auto stream = stub->CopyPool(&context, request);
  for (v1::CopyPoolResponse part; stream->Read(&part);) {
    if (!take(part.data())) context.TryCancel();
  }
  return Annotate(FromGrpc(stream->Finish()), "cannot copy the league's pool");
}

absl::Status LeagueLink::SavePool(const std::string& pool, const Path& path) const {
  TROUPE_RETURN_IF_ERROR(MakeDirectories(path.parent_path()));
  return ReplaceFileByWriting(path, [&](Writer write) {
    absl::Status written;
    const absl::Status copied = CopyPool(pool, [&](std::string_view data) {
      written.Update(write(data));
      return written.ok();
    });
    return written.ok() ? copied : written;
  });
}

void LeagueLink::SayFinished() const {
  Dismiss(Role::kLeague, *Connect(address_, credentials_), &Stub::Disband);
}

}  // namespace troupe
