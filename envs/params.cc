#include "envs/params.h"

#include "core/settings.h"
#include "core/status.h"

namespace troupe {

absl::StatusOr<std::string> BindParams(std::string_view params,
                                       absl::Span<google::protobuf::Message* const> messages) {
  TROUPE_RETURN_IF_ERROR(BindSettings(Json::parse(params, nullptr, false), "env.params", messages));
  Json resolved = Json::object();
  for (const google::protobuf::Message* message : messages)
    resolved.update(SettingsToJson(*message));
  return ToText(resolved);
}

}  // namespace troupe
