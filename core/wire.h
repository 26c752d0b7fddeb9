// Trajectories as they cross between actor and learner.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/spaces.h"
#include "core/trajectory.h"
#include "troupe/v1/trajectory.pb.h"

namespace troupe {

// Raise it with any change that an older actor or learner would misread.
inline constexpr int kProtocolVersion = 7;

absl::Status CheckProtocol(int actors_version);

// One step of all the slots must fit in a message, with a final frame and the one that follows.
inline constexpr int64_t kMaxStepBytes = int64_t{256} << 20;
inline constexpr int kMaxMessageBytes = 4 * kMaxStepBytes;

// Fills in the slots, the steps and the columns. The round has `length` steps.
void EncodeTrajectory(const Trajectory& stretch, int length, v1::Trajectory& message);

// Trusts nothing in `message`: checks its shape before allocating, and then its values.
absl::Status DecodeTrajectory(const v1::Trajectory& message, const EnvSpec& spec, int length,
                              Trajectory& stretch);

using WireColumns = google::protobuf::RepeatedPtrField<v1::Column>;

void EncodeEpisodes(const Episodes& episodes, WireColumns& columns);

// Fails unless there are `count` of them, and every number is finite.
absl::StatusOr<Episodes> DecodeEpisodes(const WireColumns& columns, const EnvSpec& spec,
                                        int64_t count);

}  // namespace troupe
