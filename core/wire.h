// Trajectories as they cross between actor and learner.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "core/spaces.h"
#include "core/trajectory.h"
#include "troupe/v1/trajectory.pb.h"

namespace troupe {

// Raise it with any change that an older actor or learner would misread.
inline constexpr int kProtocolVersion = 1;

// One slot's round must fit in a message even when every step adds a final frame.
inline constexpr int64_t kMaxSlotBytes = int64_t{128} << 20;
inline constexpr int kMaxMessageBytes = 3 * kMaxSlotBytes;

// Fills in the slots and the columns. Reusing `message` reuses its buffers.
void EncodeTrajectory(const Trajectory& trajectory, v1::Trajectory& message);

// Trusts nothing in `message`: checks its shape before allocating, and then its values.
absl::StatusOr<Trajectory> DecodeTrajectory(const v1::Trajectory& message, const EnvSpec& spec,
                                            int steps);

}  // namespace troupe
