// A run's policies as files that need no Troupe. docs/export.md describes them.
#pragma once

#include "absl/status/statusor.h"
#include "core/files.h"
#include "core/json.h"
#include "core/run_directory.h"

namespace troupe {

// `output` must be new, empty or an earlier export. Returns what policies.json holds.
absl::StatusOr<Json> ExportRun(const std::string& source, const Path& output);

}  // namespace troupe
