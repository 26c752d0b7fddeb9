#include "core/settings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/document.h"
#include "core/setting_error.h"
#include "core/status.h"
#include "troupe/v1/setting.pb.h"

namespace troupe {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

const v1::Setting& Rules(const FieldDescriptor& field) {
  return field.options().GetExtension(v1::setting);
}

// A field's json_name only changes its case, as for mpe2's "N".
std::string KeyName(const FieldDescriptor& field) {
  return std::string(NormalizeKey(field.json_name()) == field.name() ? field.json_name()
                                                                     : field.name());
}

bool IsSection(const FieldDescriptor& field) {
  return field.message_type() != nullptr && !field.is_repeated();
}

// ---- From messages ----

// Element `index` of a repeated field, or a singular one.
Json ValueToJson(const Message& message, const FieldDescriptor& field, int index) {
  const auto& from = *message.GetReflection();
  const bool list = field.is_repeated();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return list ? from.GetRepeatedInt32(message, &field, index) : from.GetInt32(message, &field);
    case FieldDescriptor::CPPTYPE_INT64:
      return from.GetInt64(message, &field);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return from.GetDouble(message, &field);
    case FieldDescriptor::CPPTYPE_BOOL:
      return from.GetBool(message, &field);
    case FieldDescriptor::CPPTYPE_ENUM:
      return ChoiceName(list ? *from.GetRepeatedEnum(message, &field, index)
                             : *from.GetEnum(message, &field));
    case FieldDescriptor::CPPTYPE_STRING: {
      const std::string text =
          list ? from.GetRepeatedString(message, &field, index) : from.GetString(message, &field);
      return Rules(field).json() ? Json::parse(text, nullptr, false) : Json(text);
    }
    default:
      return SettingsToJson(list ? from.GetRepeatedMessage(message, &field, index)
                                 : from.GetMessage(message, &field));
  }
}

Json FieldToJson(const Message& message, const FieldDescriptor& field) {
  if (!field.is_repeated()) return ValueToJson(message, field, 0);
  const auto& from = *message.GetReflection();
  Json items = Json::array();
  std::map<std::string, Json> entries;
  for (int i = 0; i < from.FieldSize(message, &field); ++i) {
    if (!field.is_map()) {
      items.push_back(ValueToJson(message, field, i));
      continue;
    }
    const Message& entry = from.GetRepeatedMessage(message, &field, i);
    entries[ValueToJson(entry, *field.message_type()->map_key(), 0).get<std::string>()] =
        ValueToJson(entry, *field.message_type()->map_value(), 0);
  }
  return field.is_map() ? Json(entries) : items;
}

// The field's `only_if`, as "name is mappo", when it does not hold.
std::optional<std::string> UnmetCondition(const Message& message, const FieldDescriptor& field) {
  if (!Rules(field).has_only_if()) return std::nullopt;
  const std::pair<std::string, std::string> condition = absl::StrSplit(Rules(field).only_if(), '=');
  const FieldDescriptor& key = *message.GetDescriptor()->FindFieldByName(condition.first);
  if (std::optional<std::string> unmet = UnmetCondition(message, key)) return unmet;
  const Json actual = FieldToJson(message, key);
  std::vector<std::string> values = absl::StrSplit(condition.second, '|');
  for (const std::string& value : values) {
    if (actual == value || ToText(actual) == value) return std::nullopt;
  }
  const std::string last = values.back();
  values.pop_back();
  return absl::StrCat(condition.first, " is ", absl::StrJoin(values, ", "),
                      values.empty() ? "" : " or ", last);
}

std::vector<std::string> FindChanges(const std::string& key, const Json& before,
                                     const Json& after) {
  std::vector<std::string> changes;
  if (before.is_object() && after.is_object()) {
    Json both = before;
    both.update(after);
    for (const auto& item : both.items()) {
      std::ranges::move(FindChanges(JoinKey(key, item.key()), before.value(item.key(), Json()),
                                    after.value(item.key(), Json())),
                        std::back_inserter(changes));
    }
  } else if (before != after) {
    changes.push_back(absl::StrCat(key, " was ", before.is_null() ? "unset" : ToText(before),
                                   " and is now ", after.is_null() ? "unset" : ToText(after)));
  }
  return changes;
}

// SettingsToJson, less the settings that may change.
Json FixedSettings(const Message& message) {
  Json values = SettingsToJson(message);
  const Descriptor& schema = *message.GetDescriptor();
  for (int i = 0; i < schema.field_count(); ++i) {
    const FieldDescriptor& field = *schema.field(i);
    if (Rules(field).may_change()) {
      values.erase(KeyName(field));
    } else if (IsSection(field) && values.contains(KeyName(field))) {
      values[KeyName(field)] = FixedSettings(message.GetReflection()->GetMessage(message, &field));
    }
  }
  return values;
}

// ---- Into messages ----

absl::Status Expected(const std::string& key, std::string_view what, const Json& value) {
  constexpr size_t kMaxShown = 60;
  return SettingError(key, key, " must be ", what, ", not ",
                      value.is_null() ? "empty" : ToText(value).substr(0, kMaxShown));
}

absl::Status CheckRange(const std::string& key, const v1::Setting& rules, const Json& value) {
  const auto number = value.get<double>();
  const auto show = [](double bound) { return absl::StrFormat("%.16g", bound); };
  if ((rules.has_min() && number < rules.min()) || (rules.has_max() && number > rules.max()) ||
      (rules.has_above() && number <= rules.above())) {
    std::string range = rules.has_above() ? absl::StrCat("above ", show(rules.above()))
                                          : absl::StrCat("at least ", show(rules.min()));
    if (rules.has_max()) absl::StrAppend(&range, " and at most ", show(rules.max()));
    return Expected(key, range, value);
  }
  return absl::OkStatus();
}

absl::Status BindNumber(const Json& value, const std::string& key, Message& message,
                        const FieldDescriptor& field) {
  const auto& into = *message.GetReflection();
  const bool whole = field.cpp_type() != FieldDescriptor::CPPTYPE_DOUBLE;
  if (!value.is_number()) {
    return Expected(key, whole ? "a whole number, such as 10_000 or 1e4" : "a number, such as 0.5",
                    value);
  }
  TROUPE_RETURN_IF_ERROR(CheckRange(key, Rules(field), value));
  const auto real = value.get<double>();
  if (!whole) {
    into.SetDouble(&message, &field, real);
    return absl::OkStatus();
  }
  if (value.is_number_float() && (real != std::floor(real) || std::abs(real) > 0x1p53)) {
    return Expected(key, "a whole number of at most 18 digits", value);
  }
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
    into.SetInt64(&message, &field, value.get<int64_t>());
  } else if (field.is_repeated()) {
    into.AddInt32(&message, &field, value.get<int32_t>());
  } else {
    into.SetInt32(&message, &field, value.get<int32_t>());
  }
  return absl::OkStatus();
}

absl::Status BindChoice(const Json& value, const std::string& key, Message& message,
                        const FieldDescriptor& field) {
  const std::string word = value.is_string() ? value.get<std::string>() : ToText(value);
  std::vector<std::string> choices;
  for (int i = 1; i < field.enum_type()->value_count(); ++i) {  // 0 is "unspecified"
    choices.push_back(ChoiceName(*field.enum_type()->value(i)));
    if (choices.back() != NormalizeKey(word)) continue;
    if (field.is_repeated()) {
      message.GetReflection()->AddEnum(&message, &field, field.enum_type()->value(i));
    } else {
      message.GetReflection()->SetEnum(&message, &field, field.enum_type()->value(i));
    }
    return absl::OkStatus();
  }
  return SettingError(key, key, " cannot be \"", word, "\"; ", Suggest(word, choices));
}

absl::Status BindText(const Json& value, const std::string& key, Message& message,
                      const FieldDescriptor& field) {
  std::string text;
  if (Rules(field).list()) {
    if (!value.is_array()) return Expected(key, "a list", value);
    text = ToText(value);
  } else if (Rules(field).json()) {
    if (!value.is_object() && !value.is_null()) return Expected(key, "a mapping", value);
    text = value.is_null() ? "{}" : ToText(value);
  } else {
    if (!value.is_string()) return Expected(key, "text", value);
    text = value.get<std::string>();
  }
  if (field.is_repeated()) {
    message.GetReflection()->AddString(&message, &field, std::move(text));
  } else {
    message.GetReflection()->SetString(&message, &field, std::move(text));
  }
  return absl::OkStatus();
}

// Sets a singular field, or adds to a repeated one.
absl::Status BindValue(const Json& value, const std::string& key, Message& message,
                       const FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return BindSettings(
          value, key,
          {field.is_repeated() ? message.GetReflection()->AddMessage(&message, &field)
                               : message.GetReflection()->MutableMessage(&message, &field)});
    case FieldDescriptor::CPPTYPE_ENUM:
      return BindChoice(value, key, message, field);
    case FieldDescriptor::CPPTYPE_STRING:
      return BindText(value, key, message, field);
    case FieldDescriptor::CPPTYPE_BOOL:
      if (!value.is_boolean()) return Expected(key, "true or false", value);
      message.GetReflection()->SetBool(&message, &field, value.get<bool>());
      return absl::OkStatus();
    default:
      return BindNumber(value, key, message, field);
  }
}

absl::Status BindField(const Json& value, const std::string& key, Message& message,
                       const FieldDescriptor& field) {
  if (field.is_map()) {
    if (!value.is_object() && !value.is_null()) return Expected(key, "a mapping", value);
    for (const auto& [name, child] : value.items()) {
      Message& entry = *message.GetReflection()->AddMessage(&message, &field);
      TROUPE_RETURN_IF_ERROR(BindText(name, key, entry, *field.message_type()->map_key()));
      TROUPE_RETURN_IF_ERROR(
          BindValue(child, JoinKey(key, name), entry, *field.message_type()->map_value()));
    }
    return absl::OkStatus();
  }
  // A lone value stands for a list of one.
  if (!field.is_repeated() || !value.is_array()) return BindValue(value, key, message, field);
  if (Rules(field).has_max_items() && std::cmp_greater(value.size(), Rules(field).max_items())) {
    return SettingError(key, key, " may have at most ", Rules(field).max_items(), " entries");
  }
  for (const Json& item : value) TROUPE_RETURN_IF_ERROR(BindValue(item, key, message, field));
  return absl::OkStatus();
}

struct Target {
  Message* message;
  const FieldDescriptor* field;
  bool given = false;
};

absl::Status UnknownKey(const std::string& name, std::string_view section,
                        absl::Span<const Target> targets) {
  const std::string key = JoinKey(section, name);
  std::vector<std::string> names;
  for (const Target& target : targets) {
    names.push_back(KeyName(*target.field));
    if (IsSection(*target.field) &&
        target.field->message_type()->FindFieldByName(NormalizeKey(name)) != nullptr) {
      return SettingError(key, "unknown key \"", name, "\"; did you mean to put it under \"",
                          names.back(), "\"?");
    }
  }
  return SettingError(key, "unknown key \"", name, "\"; ", Suggest(name, names));
}

// What is left to do for a field once all the given keys are in.
absl::Status Complete(const Target& target, std::string_view section) {
  const FieldDescriptor& field = *target.field;
  const std::string key = JoinKey(section, KeyName(field));
  if (Rules(field).required() &&
      (!target.given || (field.is_repeated() && FieldToJson(*target.message, field).empty()))) {
    return SettingError(key, key, " is required");
  }
  if (target.given) {
    const std::optional<std::string> unmet = UnmetCondition(*target.message, field);
    if (!unmet) return absl::OkStatus();
    return SettingError(key, key, " has no effect unless ", JoinKey(section, *unmet),
                        "; remove it");
  }
  if (Rules(field).has_default_items()) {
    return BindField(Json::parse(Rules(field).default_items()), key, *target.message, field);
  }
  return IsSection(field) ? BindValue(Json(), key, *target.message, field) : absl::OkStatus();
}

}  // namespace

absl::Status BindSettings(const Json& values, std::string_view section,
                          absl::Span<Message* const> messages) {
  std::vector<Target> targets;
  for (Message* message : messages) {
    const Descriptor& schema = *message->GetDescriptor();
    for (int i = 0; i < schema.field_count(); ++i) targets.push_back({message, schema.field(i)});
  }
  if (!values.is_object() && !values.is_null()) {
    return Expected(std::string(section),
                    absl::StrCat("a mapping, such as {", KeyName(*targets[0].field), ": ...}"),
                    values);
  }
  for (const auto& [name, value] : values.items()) {
    const auto target = std::ranges::find_if(
        targets, [&](const Target& t) { return t.field->name() == NormalizeKey(name); });
    if (target == targets.end()) return UnknownKey(name, section, targets);
    target->given = true;
    TROUPE_RETURN_IF_ERROR(
        BindField(value, JoinKey(section, name), *target->message, *target->field));
  }
  for (const Target& target : targets) TROUPE_RETURN_IF_ERROR(Complete(target, section));
  return absl::OkStatus();
}

Json SettingsToJson(const Message& message) {
  Json values = Json::object();
  const Descriptor& schema = *message.GetDescriptor();
  for (int i = 0; i < schema.field_count(); ++i) {
    const FieldDescriptor& field = *schema.field(i);
    const bool has_value = field.is_repeated() || field.has_default_value() || IsSection(field) ||
                           message.GetReflection()->HasField(message, &field);
    if (has_value && !UnmetCondition(message, field)) {
      values[KeyName(field)] = FieldToJson(message, field);
    }
  }
  return values;
}

std::vector<std::string> AllChanges(const Message& before, const Message& after) {
  return FindChanges("", SettingsToJson(before), SettingsToJson(after));
}

std::vector<std::string> ForbiddenChanges(const Message& before, const Message& after) {
  return FindChanges("", FixedSettings(before), FixedSettings(after));
}

std::string ChoiceName(const google::protobuf::EnumValueDescriptor& value) {
  const size_t prefix =
      value.type()->value(0)->name().size() - std::string_view("UNSPECIFIED").size();
  return absl::AsciiStrToLower(value.name().substr(prefix));
}

}  // namespace troupe
