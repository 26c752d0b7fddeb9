// What most tests need: matchers for statuses, and a folder to write in.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/files.h"
#include "core/status.h"

#define ASSERT_OK(status) ASSERT_EQ(status, absl::OkStatus())

namespace troupe {

// Fails the test if there is no value.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

inline std::string ErrorOf(const absl::Status& status) { return std::string(status.message()); }

template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  return ErrorOf(result.status());
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = testing::TempDir() + "troupe-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace troupe
