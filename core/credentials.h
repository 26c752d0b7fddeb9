// A cluster's certificates. They name roles, not hosts, so they work at any address.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/files.h"

namespace troupe {

enum class Role : uint8_t { kLearner, kActor, kMonitor, kLeague, kOperator };

std::string_view RoleName(Role role);

// The name in a role's certificate, such as "learner.troupe".
std::string CertificateName(Role role);

// All in PEM.
struct Credentials {
  std::string authority;
  std::string certificate;
  std::string key;
};

// Writes ca.crt, and ROLE.crt and ROLE.key for each role. The authority's key is never stored, so
// nobody can make more. Refuses a directory that already has credentials.
absl::Status MakeCredentials(const Path& directory);

absl::StatusOr<Credentials> LoadCredentials(const Path& directory, Role role);

// The operator's, or else `service`'s own, which are all that its container has.
absl::StatusOr<Credentials> LoadOperatorCredentials(const Path& directory, Role service);

}  // namespace troupe
