// Reads and writes any message whose fields carry the `setting` option of setting.proto.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/json.h"
#include "google/protobuf/message.h"

namespace troupe {

// Shares the keys of the mapping `values` out among `messages`. An unknown key, a value of the
// wrong type or out of range, a missing required key and a key that would have no effect are each a
// SettingError. `section` is the mapping's own dotted key.
absl::Status BindSettings(const Json& values, std::string_view section,
                          absl::Span<google::protobuf::Message* const> messages);

// Every setting that has an effect, defaults included, in the form that BindSettings reads.
Json SettingsToJson(const google::protobuf::Message& message);

// The settings that differ, each as "key was 1 and is now 2".
std::vector<std::string> AllChanges(const google::protobuf::Message& before,
                                    const google::protobuf::Message& after);
// Those of them that may not.
std::vector<std::string> ForbiddenChanges(const google::protobuf::Message& before,
                                          const google::protobuf::Message& after);

// An enum value as users write it: DEVICE_AUTO is "auto".
std::string ChoiceName(const google::protobuf::EnumValueDescriptor& value);

}  // namespace troupe
