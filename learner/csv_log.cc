#include "learner/csv_log.h"

#include <cmath>
#include <string_view>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/log.h"
#include "core/status.h"

namespace troupe {
namespace {

constexpr size_t kMaxWaitingWrites = 4096;

template <auto kPart>
std::string Line(const CsvRow& row) {
  return absl::StrJoin(row, ",", [](std::string* out, const auto& cell) { *out += cell.*kPart; }) +
         "\n";
}

}  // namespace

CsvLog::CsvLog(Path path, size_t max_bytes)
    : path_(std::move(path)),
      max_bytes_(max_bytes),
      mailbox_(kMaxWaitingWrites, [this](const std::vector<CsvRow>& rows) { Write(rows); }) {}

void CsvLog::Append(std::vector<CsvRow> rows) {
  if (!rows.empty() && !mailbox_.Post(std::move(rows))) {
    LogWarning("the disk cannot keep up, so a row of ", path_.string(), " is lost");
  }
}

void CsvLog::Write(const std::vector<CsvRow>& rows) {
  std::string text;
  std::error_code missing;
  const uintmax_t size = std::filesystem::file_size(path_, missing);
  if (size == 0 || missing) {
    text = Line<&CsvRow::value_type::first>(rows.front());
  }
  for (const CsvRow& row : rows) text += Line<&CsvRow::value_type::second>(row);
  absl::Status status = AppendToFile(path_, text);
  if (status.ok() && !missing && size > max_bytes_) status = DropOlderHalf();
  if (!status.ok() && !failing_) LogWarning(status.message(), "; its rows are being lost");
  failing_ = !status.ok();
}

absl::Status CsvLog::DropOlderHalf() const {
  TROUPE_ASSIGN_OR_RETURN(std::string text, ReadFile(path_));
  const size_t header_end = text.find('\n');
  return ReplaceFile(path_, text.erase(header_end, text.find('\n', text.size() / 2) - header_end));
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

std::string CsvNumber(double value) {
  return std::isnan(value) ? "" : absl::StrFormat("%.7g", value);
}

}  // namespace troupe
