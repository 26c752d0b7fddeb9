#include "monitor/monitor.h"

#include <atomic>
#include <mutex>

#include "absl/time/clock.h"
#include "core/attendant.h"
#include "core/process.h"
#include "core/rpc.h"
#include "core/status.h"
#include "monitor/desk.h"
#include "troupe/v1/monitor.grpc.pb.h"

namespace troupe {
namespace {

class MonitorService : public v1::MonitorService::Service {
 public:
  explicit MonitorService(Metrics& metrics) : desk_(metrics) {}

  grpc::Status Report(grpc::ServerContext* context, const v1::ReportRequest* request,
                      v1::ReportResponse* response) override {
    return ToGrpc([&]() -> absl::Status {
      TROUPE_RETURN_IF_ERROR(Authorize(*context, Role::kLearner));
      const std::scoped_lock lock(mutex_);
      TROUPE_ASSIGN_OR_RETURN(*response, desk_.Answer(*request));
      return absl::OkStatus();
    }());
  }

  grpc::Status Finish(grpc::ServerContext* context, const v1::FinishRequest* /*request*/,
                      v1::FinishResponse* /*response*/) override {
    const absl::Status allowed = Authorize(*context, Role::kLearner);
    if (allowed.ok()) finished_ = true;
    return ToGrpc(allowed);
  }

  bool finished() const { return finished_; }

 private:
  std::atomic<bool> finished_ = false;
  std::mutex mutex_;
  Desk desk_;  // guarded by mutex_
};

}  // namespace

absl::Status RunMonitor(const Station& station) {
  Metrics metrics;
  MonitorService service(metrics);
  return Attend(Role::kMonitor, station, service, metrics, [&] {
    while (!StopRequested() && !service.finished()) absl::SleepFor(absl::Milliseconds(50));
  });
}

}  // namespace troupe
