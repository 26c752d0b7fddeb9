// Animated GIFs.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "envs/picture.h"

struct GifFileType;

namespace troupe {

// Takes pictures one at a time, and keeps only the last. The animation loops.
class Gif {
 public:
  Gif() = default;
  Gif(const Gif&) = delete;
  Gif& operator=(const Gif&) = delete;
  ~Gif();

  // Every picture must have the first one's size.
  absl::Status Add(Picture picture, double seconds);

  // The file. Call it once, after at least one picture.
  absl::StatusOr<std::string> Finish();

 private:
  bool Begin(const Picture& first);

  std::string bytes_;
  GifFileType* file_ = nullptr;
  Picture last_;
};

}  // namespace troupe
