// Films a line-up at play.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "play/rollout.h"
#include "troupe/v1/config.pb.h"

namespace troupe {

struct Filming {
  int episodes = 3;
  int max_frames = 600;  // it stops here, even within an episode
  int size = 400;        // the most pixels along the longer side
  double frames_per_second = 10;
  uint64_t seed = 1;
  Choice choice = Choice::kSampled;
};

struct Film {
  std::string gif;
  int frames = 0;
  Episodes episodes;  // those that it shows to their end
};

// Fails, with the reason, unless the environment can draw itself.
absl::Status CheckDraws(const EnvSpec& spec);

// The settings under which an environment draws, and does nothing that only learning needs.
v1::EnvConfig ForFilming(v1::EnvConfig config);

// `abandon` is as in Streaming.
absl::StatusOr<Film> Shoot(std::unique_ptr<Environment> env, const Programme& programme,
                           const Filming& filming, const std::function<bool()>& abandon = {});

}  // namespace troupe
