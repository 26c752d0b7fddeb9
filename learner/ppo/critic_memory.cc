#include "learner/ppo/critic_memory.h"

#include <vector>

namespace troupe {

Timeline::Timeline(const Batch& batch, const DeviceBatch& tensors, const PolicySpec* policy)
    : slots(tensors.slots), lead_steps(batch.lead_steps), steps(batch.trajectory.steps) {
  const Trajectory& round = batch.trajectory;
  const at::Device device = tensors.links.reward.device();
  std::vector<float> continuing(steps * slots, 1);
  std::vector<int64_t> slot_list;
  for (const auto [step, slot] : round.endings) {
    continuing[round.row(step, slot)] = 0;
    endings.push_back(step);
    slot_list.push_back(slot);
  }
  goes_on = at::tensor(continuing).view({steps, slots, 1, 1}).to(device);

  ending_slots = at::tensor(slot_list, at::kLong).to(device);
  moves = policy == nullptr ? at::ones_like(goes_on)
                            : SelectAgents(tensors.frames.active(), policy->agents)
                                  .narrow(0, 0, steps * slots)
                                  .ne(0)
                                  .to(at::kFloat)
                                  .reshape({steps, slots, -1, 1});
  std::vector<int64_t> to;
  std::vector<int64_t> from;
  for (const Batch::Carried& frame : batch.carried) {
    to.push_back(frame.row);
    from.push_back(frame.earlier_row);
  }
  carried_to = at::tensor(to, at::kLong).to(device);
  carried_from = at::tensor(from, at::kLong).to(device);
}

void Recollect(const Timeline& timeline, const Tensor& earlier, Advance advance,
               const Tensor& states) {
  const int64_t slots = timeline.slots;
  states.zero_();
  if (earlier.defined())
    states.index_copy_(0, timeline.carried_to, earlier.index_select(0, timeline.carried_from));

  const int64_t finals = (timeline.steps + 1) * slots;
  int64_t ended = 0;
  for (int64_t step = 0; step < timeline.steps; ++step) {
    const Tensor before = states.narrow(0, step * slots, slots);
    const Tensor moved = advance(step * slots, before);
    if (step < timeline.lead_steps) continue;
    const Tensor after = at::lerp(before, moved, timeline.moves[step]);
    states.narrow(0, (step + 1) * slots, slots).copy_(after * timeline.goes_on[step]);
    const int64_t first = ended;
    while (ended < std::ssize(timeline.endings) && timeline.endings[ended] == step) ++ended;
    if (ended == first) continue;
    states.narrow(0, finals + first, ended - first)
        .copy_(after.index_select(0, timeline.ending_slots.narrow(0, first, ended - first)));
  }
  advance(timeline.steps * slots, states.slice(0, timeline.steps * slots));
}

}  // namespace troupe
