#pragma once

#include <string>

#include "core/files.h"
#include "nlohmann/json.hpp"

namespace troupe {

// Keeps keys in the order they were written.
using Json = nlohmann::ordered_json;

// Anything but an object if the file is missing or damaged.
inline Json ReadJson(const Path& path) {
  return Json::parse(ReadFile(path).value_or(""), nullptr, false);
}

// Never throws: bytes that are not UTF-8, as in a file's name, become U+FFFD.
inline std::string ToText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace troupe
