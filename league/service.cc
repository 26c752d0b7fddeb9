#include "league/service.h"

#include <atomic>
#include <mutex>

#include "absl/time/clock.h"
#include "core/attendant.h"
#include "core/metrics.h"
#include "core/process.h"
#include "core/rpc.h"
#include "core/status.h"
#include "league/office.h"
#include "troupe/v1/league.grpc.pb.h"

namespace troupe {
namespace {

class LeagueService : public v1::LeagueService::Service {
 public:
  LeagueService(const Path& folder, Metrics& metrics) : office_(folder, metrics) {}

  grpc::Status Consult(grpc::ServerContext* context, const v1::ConsultRequest* request,
                       v1::ConsultResponse* response) override {
    return Serve(*context, [&]() -> absl::Status {
      const std::scoped_lock lock(mutex_);
      TROUPE_ASSIGN_OR_RETURN(*response, office_.Consult(*request));
      expects_report_ = !request->closing();
      return absl::OkStatus();
    });
  }

  grpc::Status GetSnapshots(grpc::ServerContext* context, const v1::GetSnapshotsRequest* request,
                            v1::GetSnapshotsResponse* response) override {
    return Serve(*context, [&]() -> absl::Status {
      const std::scoped_lock lock(mutex_);
      TROUPE_ASSIGN_OR_RETURN(*response, office_.GetSnapshots(*request));
      return absl::OkStatus();
    });
  }

  grpc::Status CopyPool(grpc::ServerContext* context, const v1::CopyPoolRequest* request,
                        grpc::ServerWriter<v1::CopyPoolResponse>* writer) override {
    return Serve(*context, [&]() -> absl::Status {
      TROUPE_ASSIGN_OR_RETURN(const File copy, office_.Copy(request->pool()));
      return ReadInParts(copy, "the pool's copy", [&](std::string_view data) {
        v1::CopyPoolResponse part;
        part.set_data(data);
        return writer->Write(part);
      });
    });
  }

  grpc::Status Disband(grpc::ServerContext* context, const v1::DisbandRequest* /*request*/,
                       v1::DisbandResponse* /*response*/) override {
    return Serve(*context, [&] {
      finished_ = true;
      return absl::OkStatus();
    });
  }

  bool finished() const { return finished_; }
  bool expects_report() const { return expects_report_; }

 private:
  static grpc::Status Serve(const grpc::ServerContext& context,
                            absl::FunctionRef<absl::Status()> work) {
    const absl::Status allowed = Authorize(context, Role::kLearner);
    return ToGrpc(allowed.ok() ? work() : allowed);
  }

  std::atomic<bool> finished_ = false;
  std::atomic<bool> expects_report_ = false;
  std::mutex mutex_;
  league::Office office_;  // guarded by mutex_, but for Copy
};

}  // namespace

absl::Status RunLeague(const Station& station, const Path& folder) {
  Metrics metrics;
  LeagueService service(folder, metrics);
  return Attend(Role::kLeague, station, service, metrics, [&] {
    constexpr absl::Duration kPause = absl::Milliseconds(20);
    while (!StopRequested() && !service.finished()) absl::SleepFor(kPause);
    // Ctrl-C reaches the learner too, which then has a last report to make.
    for (const absl::Time end = absl::Now() + absl::Seconds(5);
         service.expects_report() && absl::Now() < end;)
      absl::SleepFor(kPause);
  });
}

}  // namespace troupe
