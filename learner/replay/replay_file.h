// The file that a replay is kept in between runs: a line of text, a count, raw blocks and a
// CRC-32C. It is written and read in place, because a replay may fill the memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/files.h"

namespace troupe {

using Blocks = std::vector<absl::Span<std::byte>>;

// `label` says whose replay it is, on one line.
absl::Status WriteReplayFile(const Path& path, const std::string& label, int64_t count,
                             const Blocks& blocks);

// `blocks` is given the count, and says where the rest goes. Fails with kFailedPrecondition if the
// file has another label, and with kDataLoss if it is damaged.
absl::Status ReadReplayFile(const Path& path, const std::string& label,
                            absl::FunctionRef<Blocks(int64_t)> blocks);

}  // namespace troupe
