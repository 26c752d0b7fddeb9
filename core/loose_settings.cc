#include "core/loose_settings.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/document.h"
#include "core/setting_error.h"

namespace troupe {

double LooseSettings::Number(std::string_view name, double fallback, double min, double max) {
  const Json& value = Take(name, fallback);
  double number = NAN;
  if (value.is_number()) number = value.get<double>();
  if (value.is_boolean()) number = value.get<bool>() ? 1 : 0;
  if (number >= min && number <= max) return number;
  Expect(name, absl::StrCat("a number from ", min, " to ", max));
  return fallback;
}

int LooseSettings::Integer(std::string_view name, int fallback, int min, int max) {
  const double number = Number(name, fallback, min, max);
  if (number != std::floor(number)) Expect(name, "a whole number");
  if (status_.ok()) resolved_[name] = static_cast<int>(number);
  return static_cast<int>(number);
}

std::string LooseSettings::Text(std::string_view name, const std::string& fallback) {
  const Json& value = Take(name, fallback);
  if (value.is_string()) return value.get<std::string>();
  Expect(name, "text");
  return fallback;
}

void LooseSettings::Refuse(std::string_view reason) {
  status_.Update(SettingError(section_, section_, ": ", reason));
}

absl::Status LooseSettings::Finish() const {
  if (!values_.is_object() && !values_.is_null())
    return SettingError(section_, section_, " must be a mapping, such as {}");
  std::vector<std::string> known;
  for (const auto& item : resolved_.items()) known.push_back(item.key());
  for (const auto& item : values_.items()) {
    if (std::ranges::count(known, NormalizeKey(item.key()), NormalizeKey) > 0) continue;
    return SettingError(JoinKey(section_, item.key()), "unknown key \"", item.key(), "\" in ",
                        section_, "; ",
                        known.empty() ? "it takes none" : Suggest(item.key(), known));
  }
  return status_;
}

const Json& LooseSettings::Take(std::string_view name, Json fallback) {
  for (const auto& item : values_.items()) {
    if (NormalizeKey(item.key()) == NormalizeKey(name)) fallback = item.value();
  }
  return resolved_[name] = std::move(fallback);
}

void LooseSettings::Expect(std::string_view name, std::string_view what) {
  const std::string key = JoinKey(section_, name);
  status_.Update(SettingError(key, key, " must be ", what, ", not ", ToText(resolved_[name])));
}

}  // namespace troupe
