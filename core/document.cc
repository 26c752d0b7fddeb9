#include "core/document.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/setting_error.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr size_t kMaxFileBytes = size_t{1} << 20;
constexpr int kMaxDepth = 32;
constexpr int kMaxValues = 100'000;  // counts each use of an alias
constexpr size_t kMaxKeys = 2'000;   // in one mapping

Json ReadPlainScalar(const std::string& text) {
  const std::string word = absl::AsciiStrToLower(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  if (text.find_first_of("0123456789") <= 2 && !text.starts_with('_') &&
      word.find('x') == std::string::npos) {
    const std::string digits = absl::StrReplaceAll(text, {{"_", ""}});
    if (int64_t whole = 0; absl::SimpleAtoi(digits, &whole)) return whole;
    if (double real = 0; absl::SimpleAtod(digits, &real) && std::isfinite(real)) return real;
  }
  return text;
}

void EmitText(const std::string& text, YAML::Emitter& out) {
  if (!ReadPlainScalar(text).is_string()) out << YAML::DoubleQuoted;
  out << text;
}

void Emit(const Json& value, YAML::Emitter& out) {
  if (value.is_object()) {
    if (value.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const auto& [key, child] : value.items()) {
      EmitText(key, out);
      Emit(child, out);
    }
    out << YAML::EndMap;
  } else if (value.is_array()) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Json& child : value) Emit(child, out);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    EmitText(value.get<std::string>(), out);
  } else if (value.is_boolean()) {
    out << value.get<bool>();
  } else if (value.is_null()) {
    out << YAML::Null;
  } else {
    out << ToText(value);
  }
}

// Of a file that is not YAML: what typing or pasting leaves, and an editor does not show.
std::string_view LikelyCause(std::string_view yaml) {
  if (absl::StrContains(yaml, "\n\t")) return "; indent with spaces, not tabs";
  if (absl::StrContains(yaml, "\u00a0")) return "; replace its no-break spaces with plain ones";
  return absl::StrContains(yaml, "```") ? "; remove the lines of ```" : "";
}

// The child of `parent` that `key` means, made if there is none.
Json& Child(Json& parent, std::string_view key) {
  for (const auto& item : parent.items()) {
    if (NormalizeKey(item.key()) == NormalizeKey(key)) return item.value();
  }
  return parent[std::string(key)];
}

}  // namespace

// Turns YAML into JSON, noting each key's origin in the document.
class Document::Builder {
 public:
  // Without `numbered`, the source is an argument, which has no lines.
  Builder(Document& document, std::string source, bool numbered)
      : document_(document), source_(std::move(source)), numbered_(numbered) {}

  absl::StatusOr<Json> Build(const std::string& yaml, const std::string& key) {
    try {
      std::vector<YAML::Node> parts = YAML::LoadAll(yaml);
      std::erase_if(parts, [](const YAML::Node& part) { return part.IsNull(); });
      if (parts.empty()) return Json();
      if (parts.size() > 1) return Error(parts[1].Mark(), "a second document starts; keep one");
      return Convert(parts[0], key, 0);
    } catch (const YAML::Exception& error) {
      return Error(error.mark, absl::StrCat("not valid YAML: ", error.msg, LikelyCause(yaml)));
    }
  }

 private:
  std::string Origin(const YAML::Mark& mark) const {
    return numbered_ && !mark.is_null() ? absl::StrCat(source_, ":", mark.line + 1) : source_;
  }

  absl::Status Error(const YAML::Mark& mark, std::string_view message) const {
    return InvalidArgument(Origin(mark), ": ", message);
  }

  absl::StatusOr<Json> Convert(const YAML::Node& node, const std::string& key, int depth) {
    if (depth > kMaxDepth || ++values_ > kMaxValues) {
      return Error(node.Mark(), absl::StrCat("past the limit of ", kMaxDepth, " levels or ",
                                             kMaxValues, " values"));
    }
    if (node.IsMap()) return ConvertMap(node, key, depth);
    if (node.IsSequence()) {
      Json list = Json::array();
      for (const YAML::Node& item : node) {
        TROUPE_ASSIGN_OR_RETURN(list.emplace_back(), Convert(item, key, depth + 1));
      }
      return list;
    }
    if (!node.IsScalar()) return Json();
    const bool quoted = node.Tag() == "!" || node.Tag() == "tag:yaml.org,2002:str";
    return quoted ? Json(node.Scalar()) : ReadPlainScalar(node.Scalar());
  }

  absl::StatusOr<Json> ConvertMap(const YAML::Node& node, const std::string& key, int depth) {
    if (node.size() > kMaxKeys) {
      return Error(node.Mark(), absl::StrCat("a mapping is past the limit of ", kMaxKeys, " keys"));
    }
    Json map = Json::object();
    std::set<std::string> seen;
    for (const auto& entry : node) {
      if (!entry.first.IsScalar()) return Error(entry.first.Mark(), "a key must be a name");
      const std::string& name = entry.first.Scalar();
      if (!seen.insert(NormalizeKey(name)).second) {
        return Error(entry.first.Mark(), absl::StrCat("\"", name, "\" is given twice; keep one"));
      }
      const std::string child = JoinKey(key, name);
      document_.origins_[NormalizeKey(child)] = Origin(entry.first.Mark());
      TROUPE_ASSIGN_OR_RETURN(map[name], Convert(entry.second, child, depth + 1));
    }
    return map;
  }

  Document& document_;
  std::string source_;
  bool numbered_;
  int values_ = 0;
};

absl::StatusOr<Document> Document::Read(const Path& path) {
  TROUPE_ASSIGN_OR_RETURN(std::string yaml, ReadFile(path, kMaxFileBytes));
  return Parse(std::move(yaml), path.string());
}

absl::StatusOr<Document> Document::Parse(std::string yaml, std::string name) {
  // YAML allows a bare carriage return to end a line, and yaml-cpp does not.
  if (yaml.find('\n') == std::string::npos) std::ranges::replace(yaml, '\r', '\n');
  Document document;
  document.name_ = std::move(name);
  TROUPE_ASSIGN_OR_RETURN(Json root, Builder(document, document.name_, true).Build(yaml, ""));
  if (root.is_null()) return document;
  if (!root.is_object()) {
    return InvalidArgument(document.name_, ": expected lines of the form \"key: value\"");
  }
  document.root_ = std::move(root);
  return document;
}

absl::Status Document::Override(std::string_view assignment) {
  const std::string origin = absl::StrCat("argument \"", assignment, "\"");
  const size_t equals = assignment.find('=');
  const std::string key(absl::StripAsciiWhitespace(assignment.substr(0, equals)));
  const std::vector<std::string_view> names = absl::StrSplit(key, '.');
  if (equals == std::string_view::npos || std::ranges::count(names, "") > 0 ||
      names.size() > kMaxDepth) {
    return InvalidArgument(origin, ": expected key=value, such as algorithm.epochs=8");
  }
  TROUPE_ASSIGN_OR_RETURN(
      Json value,
      Builder(*this, origin, false).Build(std::string(assignment.substr(equals + 1)), key));

  Json* place = &root_;
  std::string reached;
  for (const std::string_view name : names) {
    if (!place->is_object() && !place->is_null()) {
      return InvalidArgument(origin, ": ", reached,
                             place->is_array() ? " is a list; give it whole, in [ ]"
                                               : " is a value, and has no keys under it");
    }
    place = &Child(*place, name);
    reached = JoinKey(reached, name);
    origins_.try_emplace(NormalizeKey(reached), origin);
  }
  origins_[NormalizeKey(key)] = origin;
  *place = std::move(value);
  return absl::OkStatus();
}

absl::Status Document::Locate(const absl::Status& status) const {
  const std::optional<std::string> setting = SettingKey(status);
  if (!setting) return status;
  // A key that is missing is blamed on the nearest section that is there.
  for (std::string key = NormalizeKey(*setting); !key.empty();) {
    if (const auto found = origins_.find(key); found != origins_.end()) {
      return Annotate(status, found->second);
    }
    const size_t dot = key.rfind('.');
    key.resize(dot == std::string::npos ? 0 : dot);
  }
  return Annotate(status, name_);
}

std::string NormalizeKey(std::string_view key) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(key), {{"-", "_"}});
}

std::string ToYaml(const Json& root) {
  YAML::Emitter out;
  Emit(root, out);
  return absl::StrCat(out.c_str(), "\n");
}

}  // namespace troupe
