// A YAML file and its command-line overrides, as one tree that remembers where each key came from.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/files.h"
#include "core/json.h"

namespace troupe {

// Plain scalars read as people mean them: 1e7, 10_000_000 and 3e-4 are numbers, and True, yes and
// off are booleans. Keys that differ only in case, or in - for _, are the same key.
class Document {
 public:
  static absl::StatusOr<Document> Read(const Path& path);
  // `name` stands for the file in messages.
  static absl::StatusOr<Document> Parse(std::string yaml, std::string name);

  // Applies "dotted.key=value", where the value is YAML.
  absl::Status Override(std::string_view assignment);

  const Json& root() const { return root_; }

  // Puts "file:line: " before a SettingError's message.
  absl::Status Locate(const absl::Status& status) const;

 private:
  class Builder;

  Document() = default;

  std::string name_;
  Json root_ = Json::object();
  std::map<std::string, std::string> origins_;  // by normalised dotted key
};

std::string NormalizeKey(std::string_view key);

// YAML that Document::Parse reads back as `root`.
std::string ToYaml(const Json& root);

}  // namespace troupe
