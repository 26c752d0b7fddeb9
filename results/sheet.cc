#include "results/sheet.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/json.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr int64_t kRecordsLookedAt = 1000;
constexpr size_t kMaxColumns = 65536;
constexpr int kMaxNesting = 8;

// Even a mistyped one, which must not pass for a title.
bool LooksLikeNumber(std::string_view cell) {
  if (MeansMissing(cell) || MeansNan(cell)) return true;
  return std::ranges::any_of(cell, absl::ascii_isdigit) &&
         cell.find_first_not_of("0123456789+-.,eE%$()' ") == std::string_view::npos;
}

bool LooksLikeUnit(std::string_view cell) {
  return !LooksLikeNumber(cell) &&
         (cell.empty() || cell == "-" || cell.starts_with('(') || cell.starts_with('['));
}

// As pandas writes one for columns without names.
bool IsNumberedHeader(absl::Span<const std::string> cells) {
  const bool has_index = !LooksLikeNumber(cells.front());
  if (has_index) cells.remove_prefix(1);
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != absl::StrCat(i)) return false;
  }
  return has_index || cells.size() > 2;
}

// Takes the next record off `rest`. Its cells lose their quotes, and the spaces around them.
absl::Status TakeRecord(std::string_view& rest, char separator, std::vector<std::string>& cells) {
  const auto take = [&](size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  };
  cells.clear();
  take(rest.find_first_not_of(' '));
  if (rest.starts_with('#')) take(rest.find('\n'));
  while (cells.size() < kMaxColumns) {
    std::string& cell = cells.emplace_back();
    take(rest.find_first_not_of(' '));
    while (absl::ConsumePrefix(&rest, "\"")) {
      cell += take(rest.find('"'));
      if (take(1).empty()) return InvalidArgument("a quote is never closed");
      if (rest.starts_with('"')) cell += '"';
    }
    cell += take(std::ranges::find_if(rest, [&](char c) { return c == separator || c == '\n'; }) -
                 rest.begin());
    absl::StripAsciiWhitespace(&cell);
    if (const std::string_view end = take(1); end.empty() || end == "\n") return absl::OkStatus();
  }
  return InvalidArgument("past the limit of ", kMaxColumns, " columns");
}

// The first that splits most of the records with a digit, or else a line's end.
char FindSeparator(std::string_view text) {
  std::vector<std::string> cells;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    int64_t majority = 0;
    std::string_view rest = text;
    for (int64_t i = 0; i < kRecordsLookedAt && !rest.empty(); ++i) {
      TakeRecord(rest, separator, cells).IgnoreError();  // which reading it then reports
      if (separator == ' ') std::erase(cells, "");
      if (std::ranges::any_of(cells, [](const std::string& cell) {
            return std::ranges::any_of(cell, absl::ascii_isdigit);
          }))
        majority += cells.size() > 1 ? 1 : -1;
    }
    if (majority > 0) return separator;
  }
  return '\n';
}

void Flatten(const std::string& prefix, const Json& object, int depth,
             std::vector<std::pair<std::string, std::string>>& cells) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_object() && depth > 0) {
      Flatten(prefix + key + "/", value, depth - 1, cells);
    } else if (value.is_structured()) {
      cells.emplace_back(prefix + key, "[...]");
    } else if (!value.is_null()) {
      cells.emplace_back(prefix + key,
                         value.is_string() ? value.get<std::string>() : ToText(value));
    }
  }
}

}  // namespace

bool MeansMissing(std::string_view cell) {
  return std::ranges::any_of(std::array{"na", "n/a", "none", "null"},
                             [&](const char* word) { return absl::EqualsIgnoreCase(cell, word); });
}

bool MeansNan(std::string_view cell) {
  return absl::EqualsIgnoreCase(absl::StripPrefix(cell, "-"), "nan");
}

absl::StatusOr<Sheet> Sheet::Parse(std::string text, std::string name) {
  if (absl::StrContains(text, '\0'))
    return InvalidArgument(name, " is not UTF-8 text; save it as that");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}, {"\u00A0", " "}, {"\u2212", "-"}}, &text);
  Sheet sheet(std::move(text), std::move(name));
  const std::string_view body = absl::StripAsciiWhitespace(sheet.text_);
  if (body.starts_with('[') && body.ends_with(']'))
    return InvalidArgument(
        sheet.name_, " looks like one JSON list; write it with a value or an object on each line");
  sheet.json_ = body.starts_with('{') || body.substr(body.rfind('\n') + 1).starts_with('{');
  TROUPE_RETURN_IF_ERROR(sheet.json_ ? sheet.FindKeys() : sheet.FindHeader());
  if (sheet.first_line_ == 0 || sheet.columns_.empty())
    return InvalidArgument(sheet.name_, " has no row with a number");
  return sheet;
}

absl::Status Sheet::ForEachRow(Take take) const {
  if (json_) {
    std::map<std::string_view, size_t> places;
    for (const std::string& column : columns_) places.emplace(column, places.size());
    std::vector<std::string> row(columns_.size());
    return ForEachObject([&](int64_t line, const Cells& cells) {
      for (const auto& [key, value] : cells) row[places.at(key)] = value;
      absl::Status status = take(line, row);
      for (const auto& [key, value] : cells) row[places.at(key)].clear();
      return status;
    });
  }
  return ForEachRecord(INT64_MAX, [&](int64_t line, std::vector<std::string>& cells) {
    if (line < first_line_) return absl::OkStatus();
    while (cells.size() > columns_.size() && cells.back().empty()) cells.pop_back();
    // A trainer that was resumed may have written its header again.
    if (header_line_ > 0 && cells == columns_) return absl::OkStatus();
    if (cells.size() != columns_.size()) {
      const bool split = separator_ == ',' && cells.size() > columns_.size();
      return InvalidArgument("it has ", cells.size(), " cells, and line ",
                             header_line_ > 0 ? header_line_ : first_line_, " has ",
                             columns_.size(),
                             split ? "; if the commas are decimal marks, write points"
                                   : "; every row needs one for each column");
    }
    return take(line, cells);
  });
}

absl::Status Sheet::FindHeader() {
  separator_ = FindSeparator(text_);
  return ForEachRecord(kRecordsLookedAt, [&](int64_t line, std::vector<std::string>& cells) {
    if (first_line_ > 0) return absl::OkStatus();
    while (cells.back().empty()) cells.pop_back();
    if (header_line_ > 0 && std::ranges::all_of(cells, LooksLikeUnit)) return absl::OkStatus();
    if (std::ranges::none_of(cells, LooksLikeNumber) ||
        (header_line_ == 0 && IsNumberedHeader(cells))) {
      header_line_ = line;
      columns_ = cells;
      return absl::OkStatus();
    }
    first_line_ = line;
    for (size_t i = 1; header_line_ == 0 && i <= cells.size(); ++i)
      columns_.push_back(absl::StrCat(i));
    return absl::OkStatus();
  });
}

absl::Status Sheet::FindKeys() {
  std::set<std::string> known;
  return ForEachObject([&](int64_t line, const Cells& cells) {
    first_line_ = first_line_ == 0 ? line : first_line_;
    for (const auto& [key, value] : cells) {
      if (known.insert(key).second) columns_.push_back(key);
    }
    return known.size() > kMaxColumns ? InvalidArgument("past the limit of ", kMaxColumns, " keys")
                                      : absl::OkStatus();
  });
}

absl::Status Sheet::ForEachRecord(
    int64_t most, absl::FunctionRef<absl::Status(int64_t, std::vector<std::string>&)> take) const {
  std::vector<std::string> cells;
  std::string_view rest = text_;
  for (int64_t line = 1; !rest.empty() && most > 0;) {
    const std::string_view before = rest;
    TROUPE_RETURN_IF_ERROR(AtLine(line, TakeRecord(rest, separator_, cells)));
    if (!std::ranges::all_of(cells, &std::string::empty)) {
      TROUPE_RETURN_IF_ERROR(AtLine(line, take(line, cells)));
      --most;
    }
    line += std::ranges::count(before.substr(0, before.size() - rest.size()), '\n');
  }
  return absl::OkStatus();
}

absl::Status Sheet::ForEachObject(
    absl::FunctionRef<absl::Status(int64_t, const Cells&)> take) const {
  Cells cells;
  int64_t line = 0;
  for (std::string_view text : absl::StrSplit(text_, '\n')) {
    ++line;
    text = absl::StripAsciiWhitespace(text);
    if (text.empty() || text.starts_with('#')) continue;
    Json object = Json::parse(text, nullptr, false);
    // Python writes these bare, which is not JSON.
    if (object.is_discarded())
      object = Json::parse(
          absl::StrReplaceAll(
              text, {{"NaN", "\"NaN\""}, {"-Infinity", "\"-inf\""}, {"Infinity", "\"inf\""}}),
          nullptr, false);
    if (!object.is_object())
      return AtLine(line, InvalidArgument("it is not one whole JSON object"));
    cells.clear();
    Flatten("", object, kMaxNesting, cells);
    TROUPE_RETURN_IF_ERROR(AtLine(line, take(line, cells)));
  }
  return absl::OkStatus();
}

absl::Status Sheet::AtLine(int64_t line, const absl::Status& status) const {
  return status.ok() ? status : Annotate(status, absl::StrCat(name_, ":", line));
}

}  // namespace troupe
