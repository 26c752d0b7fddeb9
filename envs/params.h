// A native environment's `env.params`, read into the messages that are their schema.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace google::protobuf {
class Message;
}

namespace troupe {

// Returns the parameters with every default filled in, for EnvSpec::params.
absl::StatusOr<std::string> BindParams(std::string_view params,
                                       absl::Span<google::protobuf::Message* const> messages);

}  // namespace troupe
