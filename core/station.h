// Where a service that the learner calls on is found.
#pragma once

#include <string>

#include "core/files.h"

namespace troupe {

struct Station {
  std::string address;
  Path credentials;
  std::string metrics_address;
};

}  // namespace troupe
