#include "core/run_directory.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "core/status.h"

namespace troupe {

namespace {

// Those beside `zeroth` whose names differ from its only in digits, highest first. A copy that the
// user made under another name is neither resumed from nor pruned.
std::vector<Path> ListLike(const Path& zeroth) {
  std::vector<Path> paths;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(zeroth.parent_path(), missing)) {
    std::string name = entry.path().filename().string();
    std::ranges::replace_if(name, absl::ascii_isdigit, '0');
    if (name == zeroth.filename()) paths.push_back(entry.path());
  }
  std::ranges::sort(paths, std::greater<>());
  return paths;
}

}  // namespace

absl::Status CheckFormatVersion(std::string_view version) {
  if (version == absl::StrCat(kFormatVersion)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("its format version is \"", version, "\", and this Troupe reads version ",
                   kFormatVersion, "; use the release that wrote it, or a newer one"));
}

Path NumberedRun(std::string_view name, int number) {
  return absl::StrCat("runs/", name, number > 1 ? absl::StrCat("-", number) : "");
}

std::string RunDirectory::name() const {
  std::error_code ignored;
  std::string name = Tidy(std::filesystem::absolute(root_, ignored)).filename();
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '_');
  return name;
}

Path RunDirectory::checkpoint(int64_t rounds) const {
  return checkpoints() / absl::StrFormat("round-%012d.safetensors", rounds);
}

RunDirectory RunDirectory::before_change(int64_t env_steps) const {
  return RunDirectory(before_changes() / absl::StrFormat("step-%012d", env_steps));
}

absl::Status RunDirectory::CheckIsRun() const {
  if (!Exists(marker())) {
    return absl::NotFoundError(absl::StrCat(
        root_.string(), " is not a run directory",
        name() == "best" ? "; a run has a best one only if evaluation.interval_steps is set" : ""));
  }
  TROUPE_ASSIGN_OR_RETURN(const std::string version, ReadFile(marker(), 100));
  return Annotate(CheckFormatVersion(absl::StripAsciiWhitespace(version)), root_.string());
}

absl::StatusOr<File> RunDirectory::Claim(absl::Duration patience) const {
  TROUPE_RETURN_IF_ERROR(MakeDirectories(root_));
  if (!Exists(marker())) {
    for (const Path& path :
         {config(), env_spec(), weights(), summary(), metrics(), evaluations(), alarms(), changes(),
          episodes(), before_changes(), checkpoints(), best().root(), gifs(), standings(), league(),
          credentials(), services()}) {
      if (Exists(path) && !Exists(marker())) {
        return absl::FailedPreconditionError(absl::StrCat(
            root_.string(), " is not a run directory, and its ", path.filename().string(),
            " would be overwritten; choose another --run-dir"));
      }
    }
  }
  TROUPE_ASSIGN_OR_RETURN(File lock, File::Open(marker(), O_RDWR | O_CREAT));
  const absl::StatusOr<bool> locked = Lock(lock, patience);
  if (!locked.ok()) return Annotate(locked.status(), marker().string());
  if (!*locked) {
    return absl::FailedPreconditionError(
        absl::StrCat(root_.string(),
                     " is in use by another Troupe process; stop it or choose another --run-dir"));
  }
  // Written in place, since replacing the file would part it from its lock.
  if (ReadFile(marker(), 100).value_or("?").empty()) {
    TROUPE_RETURN_IF_ERROR(AppendToFile(marker(), absl::StrCat(kFormatVersion, "\n")));
  }
  TROUPE_RETURN_IF_ERROR(CheckIsRun());
  return lock;
}

bool RunDirectory::IsPartOfAnother() const {
  const RunDirectory outer(root_ / "..");
  const RunDirectory further(root_ / ".." / "..");
  std::error_code missing;
  return (Exists(outer.marker()) &&
          std::filesystem::equivalent(root_, outer.best().root(), missing)) ||
         (Exists(further.marker()) &&
          std::filesystem::equivalent(outer.root(), further.before_changes(), missing));
}

std::vector<Path> RunDirectory::ListCheckpoints() const { return ListLike(checkpoint(0)); }

std::vector<Path> RunDirectory::ListBeforeChanges() const {
  return ListLike(before_change(0).root());
}

}  // namespace troupe
