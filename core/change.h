// A change that the monitor found, as people and files get it.
#pragma once

#include <string>

#include "core/json.h"

namespace troupe {

namespace v1 {
class Alarm;
}

// With the columns of changes.csv as its keys. Those of the shift are null if the detector cannot
// say.
Json ChangeToJson(const v1::Alarm& alarm);

// "return/agent fell from -8.1 to -20.4 (3.2 standard deviations)", or "return/agent changed".
std::string DescribeShift(const Json& change);

// The same, and when.
std::string DescribeChange(const Json& change);

}  // namespace troupe
