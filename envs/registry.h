// The environments on offer, by name.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "envs/environment.h"

namespace troupe {

namespace v1 {
class EnvConfig;
}

struct EnvEntry {
  std::string_view name;
  std::string_view summary;
  // `params` is a JSON object. Errors in it are SettingErrors.
  MadeEnvironment (*make)(std::string_view name, std::string_view params);
};

absl::Span<const EnvEntry> RegisteredEnvironments();

// A way in for the user's own environments, whose names start with `prefix`.
struct EnvFamily {
  std::string_view prefix;
  std::string_view example;  // of what follows it
  std::string_view summary;
  bool python;
  // `config.name()` has the prefix as it is spelt here.
  MadeEnvironment (*make)(const v1::EnvConfig& config);
};

absl::Span<const EnvFamily> EnvFamilies();

// Null for a native environment.
const EnvFamily* FamilyOf(std::string_view name);
bool IsInPython(std::string_view name);

MadeEnvironment MakeEnvironment(const v1::EnvConfig& config);
// With every other setting at its default.
MadeEnvironment MakeEnvironment(std::string_view name, std::string_view params);

}  // namespace troupe
