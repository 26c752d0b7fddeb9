// Which samples each gradient step learns from.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/random.h"
#include "learner/transitions.h"

namespace troupe {

// The closed transitions of `agents`, each as row * agents.size() + its agent's place in `agents`.
std::vector<int32_t> ClosedTransitions(const Links& links, absl::Span<const int> agents);

// The rows in which any agent's transition is closed.
std::vector<int32_t> RowsWithTransitions(const Links& links);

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
