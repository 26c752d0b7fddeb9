#include "learner/replay/replay_file.h"

#include <fstream>
#include <string_view>

#include "absl/crc/crc32c.h"
#include "core/run_directory.h"
#include "core/status.h"

namespace troupe {
namespace {

std::string FirstLine(const std::string& label) {
  return absl::StrCat("troupe replay, format ", kFormatVersion, ": ", label, "\n");
}

template <typename T>
std::string_view TextOf(T* data, size_t count = 1) {
  return {reinterpret_cast<const char*>(data), count * sizeof(T)};
}

}  // namespace

absl::Status WriteReplayFile(const Path& path, const std::string& label, int64_t count,
                             const Blocks& blocks) {
  const std::string line = FirstLine(label);
  std::vector<std::string_view> parts = {line, TextOf(&count)};
  for (const absl::Span<std::byte> block : blocks)
    parts.push_back(TextOf(block.data(), block.size()));
  absl::crc32c_t checksum{0};
  for (const std::string_view part : parts) checksum = absl::ExtendCrc32c(checksum, part);
  parts.push_back(TextOf(&checksum));
  return ReplaceFileInParts(path, parts);
}

absl::Status ReadReplayFile(const Path& path, const std::string& label,
                            absl::FunctionRef<Blocks(int64_t)> blocks) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return absl::ErrnoToStatus(errno, "it cannot be opened");
  absl::crc32c_t checksum{0};
  const auto read = [&]<typename T>(T* data, size_t count) {
    file.read(reinterpret_cast<char*>(data), static_cast<std::streamsize>(count * sizeof(T)));
    checksum = absl::ExtendCrc32c(checksum, TextOf(data, count));
  };

  std::string line = FirstLine(label);
  int64_t count = 0;
  read(line.data(), line.size());
  read(&count, 1);
  if (!file || count < 0) return absl::DataLossError("it is damaged");
  if (line != FirstLine(label))
    return absl::FailedPreconditionError(
        "it is from an earlier stop, or for a replay of another size");
  for (const absl::Span<std::byte> block : blocks(count)) read(block.data(), block.size());
  const absl::crc32c_t found = checksum;
  absl::crc32c_t stored{0};
  read(&stored, 1);
  return file && stored == found ? absl::OkStatus() : absl::DataLossError("it is damaged");
}

}  // namespace troupe
