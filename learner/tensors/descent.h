// Minibatch gradient descent over one batch, on any number of threads.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/random.h"
#include "learner/tensors/adam.h"
#include "learner/tensors/compute.h"
#include "learner/tensors/torch.h"

namespace troupe {

struct Dealing {
  int epochs;
  int minibatches;
  int64_t heft;  // as for Compute::ForEachChunk
};

// The samples of every gradient step, on the device. They are dealt in chunks of `span`.
struct Itinerary {
  Itinerary(absl::Span<const int32_t> sample_list, int chunk_span, Dealing dealing,
            RandomStream random, const Compute& compute);

  int64_t samples;
  int64_t span;
  int minibatches;
  int64_t heft;
  Tensor order;    // int32 [epoch][chunk][span]
  Tensor follows;  // for Recall, if the network is recurrent
};

// Sums over some samples, so that those of a minibatch's parts add up.
struct Objective {
  Tensor loss;
  std::vector<Tensor> statistics;  // may be left out unless asked for

  void operator+=(const Objective& other) {
    loss = loss.defined() ? loss + other.loss : other.loss;
    statistics.insert(statistics.end(), other.statistics.begin(), other.statistics.end());
  }
};

// Of `count` rows from `first`. Called from several threads at once, or once for many steps: see
// Compute::Record.
using PartLoss =
    absl::FunctionRef<Objective(absl::Span<const Tensor> parameters, int64_t first, int64_t count)>;

struct Sums {
  std::vector<Tensor> gradients;
  Tensor statistics;  // undefined if the loss gave none
};

// Over `rows` rows. `heft` is as for Compute::ForEachChunk, and `share` as for Compute::Shards.
Sums Differentiate(absl::Span<const Tensor> parameters, int64_t rows, int64_t heft, PartLoss loss,
                   const Compute& compute, double share);

// `samples` is [span][chunk], flat. Called as a PartLoss is.
using LossFunction =
    absl::FunctionRef<Objective(const Tensor& parameters, const Tensor& samples, bool measure)>;

// Minimises the mean loss, with a step for each minibatch. Returns the last epoch's mean of each
// statistic and then of the gradient's norm. Needs at least one sample. Never waits for the device.
// `share` is as for Compute::Shards.
Tensor Descend(const Itinerary& itinerary, LossFunction loss, double learning_rate, Adam& optimizer,
               const Compute& compute, double share);

// The given samples of a constant [feature][sample], whose numbers take four bytes.
Tensor SelectSamples(const Tensor& columns, const Tensor& samples);

}  // namespace troupe
