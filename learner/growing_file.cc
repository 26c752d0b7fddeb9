#include "learner/growing_file.h"

#include "core/log.h"
#include "core/status.h"

namespace troupe {

constexpr size_t kMaxWaitingWrites = 4096;

GrowingFile::GrowingFile(Path path, size_t max_bytes)
    : path_(std::move(path)),
      max_bytes_(max_bytes),
      mailbox_(kMaxWaitingWrites, [this](const Addition& addition) { Write(addition); }) {}

void GrowingFile::Append(std::string header, std::string records) {
  if (!mailbox_.Post({std::move(header), std::move(records)}))
    LogWarning("the disk cannot keep up, so a row of ", path_.string(), " is lost");
}

void GrowingFile::Write(const Addition& addition) {
  std::error_code missing;
  const uintmax_t size = std::filesystem::file_size(path_, missing);
  absl::Status status =
      AppendToFile(path_, (size == 0 || missing ? addition.header : "") + addition.records);
  if (status.ok() && !missing && size > max_bytes_) status = DropOlderHalf();
  if (!status.ok() && !failing_) LogWarning(status.message(), "; its rows are being lost");
  failing_ = !status.ok();
}

absl::Status GrowingFile::DropOlderHalf() const {
  TROUPE_ASSIGN_OR_RETURN(std::string text, ReadFile(path_));
  const size_t header_end = text.find('\n');
  return ReplaceFile(path_, text.erase(header_end, text.find('\n', text.size() / 2) - header_end));
}

}  // namespace troupe
