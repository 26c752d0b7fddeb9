#include "cli/shipped_configs.h"

#include <algorithm>

#include "cli/child_process.h"
#include "core/setting_error.h"
#include "core/status.h"

namespace troupe {
namespace {

Path Folder() { return OwnProgram().parent_path().parent_path() / "share/troupe/configs"; }

}  // namespace

std::vector<std::string> ShippedConfigs() {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(Folder(), missing))
    names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

absl::StatusOr<Path> FindConfig(const Path& given) {
  std::error_code ignored;
  if (Exists(given) && !std::filesystem::is_directory(given, ignored)) return given;
  const std::vector<std::string> names = ShippedConfigs();
  if (names.empty()) return given;
  const std::string stem = given.stem();
  const bool shipped = std::ranges::count(names, stem) > 0;
  if (shipped && given == stem) return Folder() / (stem + ".yaml");
  if (!shipped && given != stem) return given;
  return absl::NotFoundError(absl::StrCat("there is no file ", given.string(),
                                          "; of the configurations that come with Troupe, ",
                                          Suggest(stem, names)));
}

}  // namespace troupe
