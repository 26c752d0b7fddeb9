#include "learner/replay/minibatch.h"

#include <utility>

namespace troupe {
namespace {

// [step][draw]..., as the rows of some draws.
Tensor RowsOf(const Tensor& by_step, int64_t first, int64_t count) {
  return by_step.narrow(1, first, count).flatten(0, 1);
}

}  // namespace

int64_t Minibatch::Words(const DrawShape& shape, int noise_rows) {
  return shape.draws *
         (shape.reach() + shape.span * (2 + 3 * shape.agents) + 1 + noise_rows * shape.agents);
}

Minibatch::Minibatch(const DrawShape& shape, int noise_rows, const Tensor& words) {
  int64_t used = 0;
  const auto take = [&](at::IntArrayRef sizes) {
    const int64_t count = c10::multiply_integers(sizes);
    return words.narrow(-1, std::exchange(used, used + count), count).unflatten(-1, sizes);
  };
  chain = take({shape.reach(), shape.draws}).view(at::kInt);
  for (Tensor* rows : {&next, &ahead}) *rows = take({shape.span, shape.draws}).view(at::kInt);
  for (Tensor* by_agent : {&present, &reward, &discount})
    *by_agent = take({shape.span, shape.draws, shape.agents});
  weight = take({shape.draws});
  noise = take({noise_rows, shape.draws, shape.agents});
}

Experience::Experience(const RunPlan& plan, const Ring& ring, const Minibatch& minibatch,
                       const Tensor& all_errors, int64_t first, int64_t count)
    : span(minibatch.next.size(0)),
      reach(minibatch.chain.size(0)),
      frames(plan, ring.frames, RowsOf(minibatch.chain.narrow(0, 0, span), first, count)),
      next_frames(plan, ring.frames, RowsOf(minibatch.next, first, count)),
      decisions(plan, ring.decisions, frames.rows()),
      chain(plan, ring.frames, reach > 1 ? RowsOf(minibatch.chain, first, count) : frames.rows()),
      first_decisions(plan, ring.decisions,
                      reach > 1 ? frames.rows().narrow(0, 0, count) : frames.rows()),
      ahead(minibatch.ahead.narrow(1, first, count)),
      present(RowsOf(minibatch.present, first, count)),
      reward(RowsOf(minibatch.reward, first, count)),
      discount(RowsOf(minibatch.discount, first, count)),
      weight(minibatch.weight.narrow(0, first, count).expand({span, -1}).reshape({-1, 1})),
      noise(minibatch.noise.narrow(1, first, count)),
      worst_errors(all_errors.defined() ? all_errors.narrow(0, first, count) : Tensor()) {}

void Experience::NoteErrors(const Tensor& errors) const {
  worst_errors.clamp_min_(errors.unflatten(0, {span, -1}).amax({0, 2}));
}

}  // namespace troupe
