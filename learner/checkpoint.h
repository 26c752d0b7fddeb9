// Everything that a run needs to go on, as one safetensors file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/run_directory.h"
#include "core/safetensors.h"
#include "learner/progress.h"

namespace troupe {

// Schedules and random streams are functions of the round, so they need nothing more.
struct Checkpoint {
  Progress progress;
  Arrays algorithm;
};

std::string EncodeCheckpoint(const Checkpoint& checkpoint);
absl::StatusOr<Checkpoint> DecodeCheckpoint(std::string_view bytes, const EnvSpec& spec);

// Writes it durably, and only then deletes all but the newest `keep`.
absl::Status WriteCheckpoint(const RunDirectory& directory, const Checkpoint& checkpoint, int keep);

// The newest that is whole, or nothing for a new run. Damaged ones that are newer are renamed to
// *.damaged. If all are damaged that is an error, and they are left as they are.
absl::StatusOr<std::optional<Checkpoint>> RestoreCheckpoint(const RunDirectory& directory,
                                                            const EnvSpec& spec);

}  // namespace troupe
