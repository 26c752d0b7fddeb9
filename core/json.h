#pragma once

#include <string>

#include "nlohmann/json.hpp"

namespace troupe {

// Keeps keys in the order they were written.
using Json = nlohmann::ordered_json;

// Never throws: bytes that are not UTF-8, as in a file's name, become U+FFFD.
inline std::string ToText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace troupe
