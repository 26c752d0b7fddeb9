#include "core/metrics.h"

#include <exception>

#include "core/address.h"
#include "core/status.h"

namespace troupe {

absl::Status Metrics::Serve(const std::string& address) {
  TROUPE_RETURN_IF_ERROR(CheckAddress(address));
  try {
    exposer_ = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve metrics on ", address,
                     ": the port is taken, or the address is not this host's"));
  }
  exposer_->RegisterCollectable(registry_);
  address_ = WithPort(address, exposer_->GetListeningPorts().front());
  return absl::OkStatus();
}

prometheus::Family<prometheus::Counter>& Metrics::Counters(const std::string& name,
                                                           const std::string& help) {
  return prometheus::BuildCounter()
      .Name("troupe_" + name)
      .Help(help)
      .Labels(labels_)
      .Register(*registry_);
}

prometheus::Family<prometheus::Gauge>& Metrics::Gauges(const std::string& name,
                                                       const std::string& help) {
  return prometheus::BuildGauge()
      .Name("troupe_" + name)
      .Help(help)
      .Labels(labels_)
      .Register(*registry_);
}

}  // namespace troupe
