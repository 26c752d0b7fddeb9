#include "learner/replay/replay_file.h"

#include <array>
#include <fstream>
#include <string_view>

#include "absl/crc/crc32c.h"
#include "absl/strings/escaping.h"
#include "core/run_directory.h"
#include "core/status.h"

namespace troupe {
namespace {

std::string Opening() { return absl::StrCat("troupe replay, format ", kFormatVersion, ": "); }

template <typename T>
std::string_view TextOf(T* data, size_t count = 1) {
  return {reinterpret_cast<const char*>(data), count * sizeof(T)};
}

}  // namespace

absl::Status WriteReplayFile(const Path& path, const std::string& label, int64_t count,
                             const Blocks& blocks) {
  const std::string line = Opening() + label + "\n";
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

  std::array<char, 256> start{};
  file.getline(start.data(), start.size());
  const std::string line = start.data();
  checksum = absl::ComputeCrc32c(line + "\n");
  int64_t count = 0;
  read(&count, 1);
  if (!file || count < 0 || !line.starts_with(Opening()))
    return absl::DataLossError("it is damaged");
  if (line != Opening() + label)
    return absl::FailedPreconditionError(
        absl::StrCat("it is \"", absl::CHexEscape(line.substr(Opening().size())),
                     "\", and this run is \"", label, "\""));
  for (const absl::Span<std::byte> block : blocks(count)) read(block.data(), block.size());
  const absl::crc32c_t found = checksum;
  absl::crc32c_t stored{0};
  read(&stored, 1);
  return file && stored == found ? absl::OkStatus() : absl::DataLossError("it is damaged");
}

}  // namespace troupe
