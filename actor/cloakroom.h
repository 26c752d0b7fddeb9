// Turns the names in a lease into policies, and keeps some for later leases.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/byte_cache.h"
#include "play/policy.h"
#include "troupe/v1/learner.pb.h"

namespace troupe {

// Not thread-safe.
class Cloakroom {
 public:
  // Gives the weights with that hash.
  using Fetcher = std::function<absl::StatusOr<std::string>(const std::string& sha256)>;

  // `spec` and `home`, which is for scripts, must outlive it.
  Cloakroom(const EnvSpec& spec, const v1::EnvConfig& home, Fetcher fetch);

  // Trusts nothing in either.
  absl::StatusOr<Programme> Resolve(const v1::Lease& lease);
  absl::StatusOr<LineUp> Resolve(const v1::LivePolicies& policies);

 private:
  using Seats = std::shared_ptr<const Repertoire>;

  absl::StatusOr<Seat> Resolve(const v1::Seat& named, int agent,
                               std::map<std::string, Seats>& in_use);
  // With the bytes that they take.
  absl::StatusOr<std::pair<std::vector<PolicyWeights>, size_t>> Fetch(
      const std::string& sha256) const;

  const EnvSpec& spec_;
  const v1::EnvConfig& home_;
  Fetcher fetch_;
  std::map<std::string, LineUp> learners_;  // of the last lease, by hash
  std::map<std::string, Seat> scripts_;
  ByteCache<Seats> snapshots_;
};

}  // namespace troupe
