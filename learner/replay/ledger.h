// The replay's book-keeping: which row of a ring each frame is in, what leads to what, and which
// rows to draw. The frames and decisions themselves are on the device, in learner/replay/replay.h.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "core/random.h"
#include "learner/replay/priorities.h"
#include "learner/transitions.h"

namespace troupe {

// Rows of a batch, and where in the ring they go.
struct Stretch {
  int64_t from;
  int64_t to;
  int64_t count;
};

struct Placement {
  std::vector<Stretch> frames;
  std::vector<Stretch> decisions;
};

// Each frame is held once. One that two batches share keeps its row, so transitions run on across
// rounds. A transition always leads to a later row, so dropping the oldest leaves none dangling.
// Its const methods may be called from several threads.
class Ledger {
 public:
  // `capacity` must be at least twice the rows of a round and its bootstrap frames. With an
  // `exponent`, draws follow errors to that power.
  Ledger(const EnvSpec& spec, int64_t capacity, std::optional<double> exponent);

  const Links& links() const { return links_; }
  int64_t capacity() const { return links_.rows(); }
  // Of the ring, from its first.
  int64_t rows_in_use() const { return std::min(added_, capacity()); }
  // Rows from which some agent's transition starts.
  int64_t steps() const { return steps_; }

  // Batches must come in order.
  Placement Add(const Batch& batch);

  // Where a row of the last batch went, if it was one of that round's own steps.
  int32_t RowOf(int64_t batch_row) const {
    return static_cast<int32_t>(serials_[batch_row] % capacity());
  }

  // One of steps(), of which there must be some.
  int32_t Draw(RandomStream& random) const;
  // Its chance of a draw, over that of the average step.
  double Favour(int32_t row) const {
    return priorities_ ? priorities_->of(row) * static_cast<double>(steps_) / priorities_->total()
                       : 1;
  }
  // Whether no transition goes on to this row, as at the start of an episode.
  bool IsOpening(int32_t row) const { return !followed_[row]; }
  void NoteError(int32_t row, double error);

  // To save it: the rows ever added, and the memory that holds the rest. To load it, Clear gives
  // that memory its size, and Recount follows once it is filled in. That fails if it makes no
  // sense.
  int64_t added() const { return added_; }
  std::vector<absl::Span<std::byte>> Blocks();
  void Clear(int64_t added = 0);
  bool Recount();

 private:
  static constexpr int64_t kNowhere = -1;

  bool IsStep(int64_t row) const;
  // Takes the ring's next row, and returns its serial number.
  int64_t Claim();
  void CopyLinks(const Links& from, int64_t row, absl::Span<const int64_t> serials);

  int64_t agents_;
  Links links_;
  std::vector<bool> followed_;
  std::optional<Priorities> priorities_;
  double exponent_;
  double greatest_priority_ = 1;  // which a new step starts with
  int64_t added_ = 0;
  int64_t steps_ = 0;
  std::vector<int64_t> serials_;  // of each frame of the previous batch, or kNowhere
};

}  // namespace troupe
