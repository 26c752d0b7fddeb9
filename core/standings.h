// A league's standings, as people and files get them.
#pragma once

#include <string>

#include "core/json.h"

namespace troupe {

namespace v1 {
class Standings;
}

// With the fields of standings.proto. Every list is there, and NaN is null.
Json StandingsToJson(const v1::Standings& standings);

// The best few members of each side, as a table.
std::string DescribeStandings(const Json& standings);

}  // namespace troupe
