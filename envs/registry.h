// The environments on offer, by name.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "envs/environment.h"

namespace troupe {

struct EnvEntry {
  std::string_view name;
  std::string_view summary;
  // `params` is a JSON object. Errors in it are SettingErrors.
  MadeEnvironment (*make)(std::string_view name, std::string_view params);
};

absl::Span<const EnvEntry> RegisteredEnvironments();

MadeEnvironment MakeEnvironment(std::string_view name, std::string_view params);

}  // namespace troupe
