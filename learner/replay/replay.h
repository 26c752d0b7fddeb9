// The latest env steps, on the learner's device, to learn from again and again.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/files.h"
#include "learner/replay/draws.h"
#include "learner/replay/experience.h"
#include "learner/replay/ledger.h"
#include "learner/tensors/compute.h"
#include "learner/tensors/device_batch.h"

namespace troupe {

class Replay {
 public:
  // `plan` and `compute` must outlive it.
  Replay(const RunPlan& plan, const Compute& compute);

  const Ring& ring() const { return ring_; }
  const DrawShape& shape() const { return shape_; }
  int64_t steps() const { return ledger_.steps(); }
  // It has `warmup_steps`, or is full and has some.
  bool IsWarm() const;

  // Batches must come in order.
  void Add(const Batch& batch, const DeviceBatch& tensors);

  void Clear() { ledger_.Clear(); }

  // On the host, with that much `noise` for each agent. `progress` is the share of the run that is
  // done.
  Drawn Draw(int64_t minibatches, int noise, double progress, RandomStream random) const;
  // The same, of the probes of `batch`, which is the last that was added.
  Drawn DrawProbes(const Batch& batch, int noise, RandomStream random) const;
  // `rows` is on the host, and has the first of each draw's chain.
  void NoteErrors(const Tensor& rows, absl::Span<const float> errors);

  // As of that many rounds. After a failure to load, it is empty.
  absl::Status Save(const Path& path, int64_t rounds);
  absl::Status Load(const Path& path, int64_t rounds);

 private:
  Drawn Room(int64_t draws, int noise) const;
  std::string Label(int64_t rounds) const;
  // The rows in use of each column.
  std::vector<Tensor> Filled() const;

  const RunPlan& plan_;
  const Compute& compute_;
  DrawShape shape_;
  Ledger ledger_;
  Ring ring_;
};

}  // namespace troupe
