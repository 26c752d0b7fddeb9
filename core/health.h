// Asks a service's standard gRPC health service, which every RpcServer has.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "core/credentials.h"

namespace troupe {

// OK if the service of that role says, within a few seconds, that it is serving.
absl::Status CheckHealth(const std::string& address, const Credentials& credentials, Role role);

}  // namespace troupe
