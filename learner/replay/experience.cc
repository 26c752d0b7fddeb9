#include "learner/replay/experience.h"

namespace troupe {
namespace {

Tensor RowsOf(const Tensor& by_draw, int64_t first, int64_t count) {
  return by_draw.narrow(0, first, count).flatten(0, 1);
}

}  // namespace

Drawn Drawn::To(at::Device device) const {
  Drawn moved = *this;
  for (Tensor* part : {&moved.chain, &moved.next, &moved.ahead, &moved.present, &moved.reward,
                       &moved.discount, &moved.weight, &moved.noise})
    *part = part->to(device, /*non_blocking=*/true);
  return moved;
}

Experience::Experience(const RunPlan& plan, const Ring& ring, const Drawn& drawn, int64_t first,
                       int64_t count)
    : frames(plan, ring.frames, RowsOf(drawn.chain.narrow(1, 0, drawn.next.size(1)), first, count)),
      next_frames(plan, ring.frames, RowsOf(drawn.next, first, count)),
      decisions(plan, ring.decisions, frames.rows()),
      present(RowsOf(drawn.present, first, count)),
      reward(RowsOf(drawn.reward, first, count)),
      discount(RowsOf(drawn.discount, first, count)),
      weights((present * RowsOf(drawn.weight, first, count))
                  .div_(plan.config.algorithm().batch_size() * drawn.next.size(1))),
      noise(drawn.noise.narrow(0, first, count)),
      chain(plan, ring.frames, RowsOf(drawn.chain, first, count)),
      first_decisions(plan, ring.decisions, drawn.chain.narrow(0, first, count).select(1, 0)),
      ahead(drawn.ahead.narrow(0, first, count)) {}

}  // namespace troupe
