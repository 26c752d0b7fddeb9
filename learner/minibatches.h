// Which samples each gradient step learns from.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/types/span.h"
#include "core/random.h"
#include "learner/transitions.h"

namespace troupe {

// The closed transitions of `agents`, each as row * agents.size() + its agent's place in `agents`.
std::vector<int32_t> ClosedTransitions(const Links& links, absl::Span<const int> agents);

// The same, but for those of frozen opponents.
std::vector<int32_t> OwnTransitions(const Batch& batch, absl::Span<const int> agents);

// The rows in which any agent's transition is closed.
std::vector<int32_t> RowsWithTransitions(const Links& links);

// How samples follow one another, for a recurrent network.
struct Succession {
  int64_t table_rows;  // of which the samples are some
  int64_t streams;     // a sample belongs to stream `sample % streams`
  // Whether the state after one sample is the state before a later one of its stream.
  std::function<bool(int32_t earlier, int32_t later)> follows;
};

// Of the samples of ClosedTransitions: an agent's decisions follow on until it leaves.
Succession SuccessionOfDecisions(const Batch& batch, absl::Span<const int> agents);
// Of those of RowsWithTransitions: a slot's steps follow on until its episode ends.
Succession SuccessionOfSteps(const Batch& batch);

struct Chunks {
  std::vector<int32_t> samples;  // [chunk][span]
  std::vector<float> follows;    // of each table row: 1 if it follows on from the sample before it
};

// Puts the streams end to end and cuts that into chunks, which so cross episodes and need no
// padding. Only the last is filled up, by starting again.
Chunks CutIntoChunks(absl::Span<const int32_t> samples, const Succession& succession, int span);

// Where minibatch `index` starts, when `samples` are split into `minibatches` that differ in size
// by at most one.
int64_t MinibatchStart(int64_t samples, int minibatches, int index);

// Neighbouring samples, by their places in a list.
struct Packet {
  int64_t first;
  int64_t size;
};

// Returns every sample once, minibatch after minibatch, dealt as cards are: in each turn every
// minibatch gets one packet, in a random order. So a sample's minibatch is uniformly random, every
// minibatch covers the whole round, and reading one sweeps through memory. Neighbours are different
// slots at the same step, and a minibatch has at least 32 packets.
std::vector<Packet> Deal(int64_t samples, int minibatches, RandomStream random);

}  // namespace troupe
