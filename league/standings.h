// Works out how a pool's members compare, from its archive alone.
#pragma once

#include "absl/status/statusor.h"
#include "league/archive.h"
#include "troupe/v1/league.pb.h"

namespace troupe::league {

// Stores the ratings there too. It leaves out the exploitability.
absl::StatusOr<v1::Standings> Review(Archive& archive, const v1::Charter& charter);

}  // namespace troupe::league
