#include "learner/csv_log.h"

#include <cmath>
#include <string_view>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/status.h"

namespace troupe {
namespace {

std::string CsvNumber(double value) {
  if (std::isnan(value)) return "";
  return value == std::floor(value) ? absl::StrFormat("%.16g", value)
                                    : absl::StrFormat("%.7g", value);
}

template <auto kPart>
std::string Line(const CsvRow& row) {
  return absl::StrJoin(row, ",", [](std::string* out, const auto& cell) { *out += cell.*kPart; }) +
         "\n";
}

}  // namespace

void CsvLog::Append(const std::vector<CsvRow>& rows) {
  if (rows.empty()) return;
  std::string lines;
  for (const CsvRow& row : rows) lines += Line<&CsvRow::value_type::second>(row);
  GrowingFile::Append(Line<&CsvRow::value_type::first>(rows.front()), std::move(lines));
}

void CsvLog::AppendNumbers(const NamedValues& numbers) {
  CsvRow row;
  for (const auto& [name, value] : numbers) row.emplace_back(name, CsvNumber(value));
  Append({std::move(row)});
}

absl::Status TrimCsv(const Path& path, int64_t last) {
  if (!Exists(path)) return absl::OkStatus();
  TROUPE_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  size_t kept = 0;
  for (size_t end = 0; (end = text.find('\n', kept)) != std::string::npos; kept = end + 1) {
    const std::string_view line = std::string_view(text).substr(kept, end - kept);
    if (int64_t key = 0; absl::SimpleAtoi(line.substr(0, line.find(',')), &key) && key > last)
      break;
  }
  std::error_code error;
  std::filesystem::resize_file(path, kept, error);  // which works on a full disk
  return error ? absl::ErrnoToStatus(error.value(), "cannot shorten " + path.string())
               : absl::OkStatus();
}

}  // namespace troupe
