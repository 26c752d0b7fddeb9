#include "cli/live_run.h"

#include "core/address.h"
#include "core/rpc.h"
#include "core/run_directory.h"
#include "core/status.h"

namespace troupe {

absl::StatusOr<LiveRun> LiveRun::Find(const LearnerPlace& place) {
  LiveRun run;
  run.address_ = place.address;
  Path folder = place.credentials;
  if (!place.run_directory.empty()) {
    const RunDirectory directory(place.run_directory);
    TROUPE_RETURN_IF_ERROR(directory.CheckIsRun());
    const Json services = ReadJson(directory.services());
    run.address_ = services.is_object() ? services.value("/learner/address"_json_pointer, "") : "";
    if (run.address_.empty()) {
      return absl::FailedPreconditionError(absl::StrCat("`troupe train` is not running in ",
                                                        directory.root().string(),
                                                        "; its summary.json says how far it got"));
    }
    folder = directory.credentials();
  } else if (folder.empty()) {
    return InvalidArgument("name the run directory of a `troupe train`, or give --credentials");
  }
  TROUPE_RETURN_IF_ERROR(CheckAddress(run.address_));
  TROUPE_ASSIGN_OR_RETURN(const Credentials credentials,
                          LoadOperatorCredentials(folder, Role::kLearner));
  run.stub_ = v1::LearnerService::NewStub(OpenChannel(run.address_, credentials, Role::kLearner));
  return run;
}

absl::StatusOr<v1::GetStatusResponse> LiveRun::Status() const {
  grpc::ClientContext context;
  SetTimeout(context, absl::Seconds(5));
  v1::GetStatusResponse status;
  TROUPE_RETURN_IF_ERROR(Explain(stub_->GetStatus(&context, {}, &status)));
  return status;
}

absl::Status LiveRun::Explain(const grpc::Status& status) const {
  return Annotate(FromGrpc(status), "cannot ask the learner at " + address_);
}

}  // namespace troupe
