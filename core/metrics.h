// A service's Prometheus endpoint.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"

namespace troupe {

// Thread-safe once serving. Every metric's name gains the prefix "troupe_".
class Metrics {
 public:
  // `labels` go on every series.
  explicit Metrics(prometheus::Labels labels = {}) : labels_(std::move(labels)) {}

  // Serves /metrics over plain HTTP until destroyed. Port 0 picks a free one.
  absl::Status Serve(const std::string& address);
  const std::string& address() const { return address_; }

  prometheus::Family<prometheus::Counter>& Counters(const std::string& name,
                                                    const std::string& help);
  prometheus::Family<prometheus::Gauge>& Gauges(const std::string& name, const std::string& help);

  // Without labels.
  prometheus::Counter& Counter(const std::string& name, const std::string& help) {
    return Counters(name, help).Add({});
  }
  prometheus::Gauge& Gauge(const std::string& name, const std::string& help) {
    return Gauges(name, help).Add({});
  }

 private:
  prometheus::Labels labels_;
  std::shared_ptr<prometheus::Registry> registry_ = std::make_shared<prometheus::Registry>();
  std::unique_ptr<prometheus::Exposer> exposer_;
  std::string address_;
};

// Series that are labelled with a run, for a service that outlives one. Not thread-safe.
class RunSeries {
 public:
  // Removes those of any other run.
  void SetRun(const std::string& run) {
    if (std::exchange(run_, run) == run) return;
    for (const auto& [series, remove] : std::exchange(removers_, {})) remove();
  }

  template <typename Kind>
  Kind& operator()(prometheus::Family<Kind>& family, prometheus::Labels labels = {}) {
    labels["run"] = run_;
    Kind& series = family.Add(labels);
    removers_.try_emplace(&series, [&family, &series] { family.Remove(&series); });
    return series;
  }

 private:
  std::string run_;
  std::map<const void*, std::function<void()>> removers_;
};

}  // namespace troupe
