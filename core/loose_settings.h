// Settings of code that has no schema in proto/: a plug-in's, or an extension's.
#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "core/json.h"

namespace troupe {

// Each getter gives the user's value, or else `fallback`. A bad value also gives `fallback`, and
// Finish reports it.
class LooseSettings {
 public:
  // `section` is the dotted key of the mapping `values`.
  LooseSettings(Json values, std::string section)
      : values_(std::move(values)), section_(std::move(section)) {}

  // A flag counts as 0 or 1. The bounds are inclusive.
  double Number(std::string_view name, double fallback, double min, double max);
  int Integer(std::string_view name, int fallback, int min, int max);
  std::string Text(std::string_view name, const std::string& fallback);

  // For what is wrong with the settings as a whole.
  void Refuse(std::string_view reason);

  // The first SettingError, which may be about a key that nobody asked for.
  absl::Status Finish() const;
  // Every setting that was asked for, with the value that it got.
  const Json& resolved() const { return resolved_; }

 private:
  const Json& Take(std::string_view name, Json fallback);
  void Expect(std::string_view name, std::string_view what);

  Json values_;
  std::string section_;
  Json resolved_ = Json::object();
  absl::Status status_;
};

}  // namespace troupe
