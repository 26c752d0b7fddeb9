#include "core/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "absl/time/clock.h"
#include "core/status.h"

namespace troupe {
namespace {

absl::Status FileError(int error, std::string_view action, const Path& path) {
  absl::Status status =
      absl::ErrnoToStatus(error, absl::StrCat("cannot ", action, " ", path.string()));
  if (error == EIO) return absl::DataLossError(status.message());
  return status;
}

absl::Status WriteAll(const File& file, std::string_view contents, const Path& path) {
  while (!contents.empty()) {
    const ssize_t written = write(file.descriptor(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return FileError(errno, "write", path);
    if (written > 0) contents.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status WriteAndSync(const Path& path, absl::FunctionRef<absl::Status(Writer)> produce,
                          mode_t mode) {
  TROUPE_ASSIGN_OR_RETURN(const File file, File::Open(path, O_WRONLY | O_CREAT | O_TRUNC, mode));
  TROUPE_RETURN_IF_ERROR(
      produce([&](std::string_view part) { return WriteAll(file, part, path); }));
  return fsync(file.descriptor()) == 0 ? absl::OkStatus() : FileError(errno, "sync", path);
}

}  // namespace

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<File> File::Open(const Path& path, int flags, mode_t mode) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor < 0) return FileError(errno, "open", path);
  return File(descriptor);
}

absl::StatusOr<std::string> ReadFile(const Path& path, size_t max_bytes) {
  TROUPE_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  std::string contents;
  absl::Status status = ReadInParts(
      file, path, [&](std::string_view part) { return contents.append(part).size() <= max_bytes; });
  if (absl::IsCancelled(status))
    return InvalidArgument(path.string(), " is longer than the limit of ", max_bytes, " bytes");
  if (!status.ok()) return status;
  return contents;
}

absl::Status ReadInParts(const File& file, const Path& name,
                         absl::FunctionRef<bool(std::string_view)> take) {
  std::array<char, 65536> block{};
  for (ssize_t count = 0; (count = read(file.descriptor(), block.data(), block.size())) != 0;) {
    if (count < 0 && errno != EINTR) return FileError(errno, "read", name);
    if (count > 0 && !take(std::string_view(block.data(), count))) return absl::CancelledError();
  }
  return absl::OkStatus();
}

absl::Status ReplaceFile(const Path& path, std::string_view contents, mode_t mode) {
  return ReplaceFileInParts(path, {contents}, mode);
}

absl::Status ReplaceFileInParts(const Path& path, absl::Span<const std::string_view> parts,
                                mode_t mode) {
  const auto produce = [&](Writer write) -> absl::Status {
    for (const std::string_view part : parts) TROUPE_RETURN_IF_ERROR(write(part));
    return absl::OkStatus();
  };
  return ReplaceFileByWriting(path, produce, mode);
}

absl::Status ReplaceFileByWriting(const Path& path, absl::FunctionRef<absl::Status(Writer)> produce,
                                  mode_t mode) {
  const Path temporary = Path(path) += ".part";
  absl::Status status = WriteAndSync(temporary, produce, mode);
  if (status.ok() && rename(temporary.c_str(), path.c_str()) != 0) {
    status = FileError(errno, "replace", path);
  }
  if (!status.ok()) {
    unlink(temporary.c_str());
    return status;
  }
  // The rename is durable only once its directory is.
  const Path parent = path.has_parent_path() ? path.parent_path() : ".";
  TROUPE_ASSIGN_OR_RETURN(const File directory, File::Open(parent, O_RDONLY | O_DIRECTORY));
  return fsync(directory.descriptor()) == 0 ? absl::OkStatus() : FileError(errno, "sync", parent);
}

absl::Status AppendToFile(const Path& path, std::string_view contents) {
  TROUPE_ASSIGN_OR_RETURN(const File file, File::Open(path, O_WRONLY | O_CREAT));
  const off_t length = lseek(file.descriptor(), 0, SEEK_END);
  absl::Status status = WriteAll(file, contents, path);
  if (!status.ok() && ftruncate(file.descriptor(), length) != 0) {
    return FileError(errno, "repair", path);
  }
  return status;
}

absl::StatusOr<bool> Lock(const File& file, absl::Duration patience) {
  const absl::Time deadline = absl::Now() + patience;
  while (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return absl::ErrnoToStatus(errno, "cannot lock it");
    if (absl::Now() >= deadline) return false;
    absl::SleepFor(absl::Milliseconds(20));
  }
  return true;
}

Path Tidy(const Path& path) {
  const Path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

absl::Status MakeDirectories(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? FileError(error.value(), "create", path) : absl::OkStatus();
}

bool Exists(const Path& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

}  // namespace troupe
