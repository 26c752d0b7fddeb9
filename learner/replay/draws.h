// Draws a minibatch from the replay: transitions or sequences of them, with n-step returns.
#pragma once

#include <cstdint>

#include "core/random.h"
#include "learner/replay/ledger.h"

namespace troupe {

struct DrawShape {
  int64_t draws;
  int64_t agents;
  int n_step = 1;
  int span = 1;            // transitions in a draw
  bool recurrent = false;  // every frame from the first to the last is needed

  int reach() const { return recurrent ? span + n_step : 1; }
};

// Where to write one. Frames are rows of the ring.
struct DrawArrays {
  int32_t* chain;  // [draw][reach]: each transition's frame and those that follow; the last repeats
  int32_t* next;   // [draw][span]: the frame that a transition's return bootstraps from
  int32_t* ahead;  // [draw][span]: how far along the chain that is
  // [draw][span][agent], and 0 for an agent who is not in the transition.
  float* present;
  float* reward;    // discounted, and summed over the n steps
  float* discount;  // of the value at `next`
  float* weight;    // [draw][span]: against the bias of priorities and of sequences
};

// A draw follows a party: the agents whose transitions start at one row and lead to one row. It
// stops short where the party changes other than by a termination. `correction` is prioritised
// replay's beta.
void DrawMinibatch(const Ledger& ledger, const DrawShape& shape, double gamma, double correction,
                   RandomStream random, const DrawArrays& out);

// The same, with each draw's first row already in `out.chain`.
void FollowDraws(const Ledger& ledger, const DrawShape& shape, double gamma, double correction,
                 RandomStream random, const DrawArrays& out);

}  // namespace troupe
