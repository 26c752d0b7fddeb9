// What an actor and a Python worker share: a record for each lane, with one row of every column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/spaces.h"
#include "core/trajectory.h"

namespace troupe {

// Schema.columns in python/troupe_host/schema.py has the same layout.
class RecordLayout {
 public:
  // `spec` must outlive this.
  explicit RecordLayout(const EnvSpec& spec);

  int64_t bytes() const { return bytes_; }

  // Also clears what a step writes only where there is something to say.
  void WriteActions(const Decisions& decisions, int64_t row, std::byte* record) const;

  void ReadOutcome(const std::byte* record, Outcomes& outcomes, int64_t row) const;
  // An agent with no legal action is not active.
  void ReadFrame(const std::byte* record, Frames& frames, int64_t row) const;
  static void ReadMetrics(const std::byte* record, absl::Span<float> metrics);

 private:
  const EnvSpec& spec_;
  // Where each column starts.
  std::vector<int64_t> outcomes_;
  std::vector<int64_t> frames_;
  std::vector<int64_t> actions_;  // of each group
  int64_t bytes_ = 0;
};

}  // namespace troupe
