// Files that survive a crash.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"

namespace troupe {

using Path = std::filesystem::path;

// Owns a file descriptor.
class File {
 public:
  File() = default;
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  // `flags` are open(2)'s. The descriptor closes on exec.
  static absl::StatusOr<File> Open(const Path& path, int flags, mode_t mode = 0666);

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_ = -1;
};

// Refuses a file that is longer than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const Path& path, size_t max_bytes = size_t{1} << 36);

// Gives `take` the rest of a file part by part. Fails with kCancelled once that returns false.
absl::Status ReadInParts(const File& file, const Path& name,
                         absl::FunctionRef<bool(std::string_view)> take);

// Writes to a temporary name, syncs and renames. After an error or a crash, `path` holds either
// what it held before or all of `contents`.
absl::Status ReplaceFile(const Path& path, std::string_view contents, mode_t mode = 0666);
// The same, for contents that are too large to put together.
absl::Status ReplaceFileInParts(const Path& path, absl::Span<const std::string_view> parts,
                                mode_t mode = 0666);

// The same, for contents that `produce` gives to a writer as they come.
using Writer = absl::FunctionRef<absl::Status(std::string_view)>;
absl::Status ReplaceFileByWriting(const Path& path, absl::FunctionRef<absl::Status(Writer)> produce,
                                  mode_t mode = 0666);

// After an error the file is as long as it was before.
absl::Status AppendToFile(const Path& path, std::string_view contents);

// Locks the file against every other process that asks, for as long as it is open. Returns whether
// that could be done within `patience`.
absl::StatusOr<bool> Lock(const File& file, absl::Duration patience);

absl::Status MakeDirectories(const Path& path);

bool Exists(const Path& path);

// Without "./", a slash at the end and the like, so that two spellings compare equal.
Path Tidy(const Path& path);

}  // namespace troupe
