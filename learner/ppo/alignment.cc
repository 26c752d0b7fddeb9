#include "learner/ppo/alignment.h"

#include <algorithm>
#include <vector>

namespace troupe {
namespace {

Tensor TransitionsUnderWay(const Batch& batch, const at::TensorOptions& host) {
  const Trajectory& round = batch.trajectory;
  const int64_t none = batch.links.rows();
  const int64_t agents = batch.links.link().spec().width;
  Tensor under_way = at::empty({none, agents}, host.dtype(at::kLong));
  auto* next = under_way.data_ptr<int64_t>();
  std::vector<int64_t> latest(round.lane_count() * agents, none);
  for (int step = 0; step < round.steps; ++step) {
    const int64_t first_row = round.row(step, 0);
    const auto* link = batch.links.link().Row<Link>(first_row);
    const auto* active = round.frames.active().Row<uint8_t>(first_row);
    const auto* exits = round.outcomes.exits().Row<Ending>(first_row);
    for (int slot = 0, i = 0; slot < round.lane_count(); ++slot) {
      const bool cut =
          round.ending(step, slot) != Ending::kNone ||
          (step + 1 == batch.lead_steps && *round.lanes.restarted().Row<uint8_t>(slot) != 0);
      for (int agent = 0; agent < agents; ++agent, ++i) {
        if (active[i] != 0 && step >= batch.lead_steps) latest[i] = none;  // it may stay open
        if (link[i] != Link::kNone) latest[i] = first_row + slot;
        *next++ = latest[i];
        if (cut || exits[i] != Ending::kNone) latest[i] = none;
      }
    }
  }
  return under_way;
}

}  // namespace

Alignment::Lesson Alignment::Prepare(const Batch& batch, const LinkTensors& links) {
  const at::Device device = links.closed.device();
  const auto host = at::TensorOptions().pinned_memory(device.is_cuda());
  const Lanes& lanes = batch.trajectory.lanes;
  return {.links = links,
          .under_way = TransitionsUnderWay(batch, host).to(device, /*non_blocking=*/true),
          .carries_on = Upload(lanes, lanes.restarted(), device).eq(0).to(at::kFloat),
          .lead_steps = batch.lead_steps};
}

Tensor Alignment::Align(const Lesson& lesson, const Tensor& advantages) {
  const v1::AlignmentConfig& alignment = config_.alignment();
  Tensor past;
  if (alignment.form() == v1::ALIGNMENT_FORM_DISCOUNTED) {
    const double discount = alignment.has_discount() ? alignment.discount() : config_.gamma();
    past = SumPast(lesson, advantages.unsqueeze(2), discount).squeeze(2) * config_.gamma();
  } else {
    const Tensor sums = SumPast(lesson, at::stack({advantages, at::ones_like(advantages)}, 2), 1);
    past = sums.select(2, 0) / sums.select(2, 1).clamp_min(1);
  }
  const Tensor present = at::constant_pad_nd(advantages, {0, 0, 0, 1}).gather(0, lesson.under_way);
  const Tensor others = present.sum(1, /*keepdim=*/true) - present;
  return at::addcmul(advantages, past, others, alignment.beta());
}

Tensor Alignment::SumPast(const Lesson& lesson, const Tensor& terms, double discount) {
  // sum' = discount (sum + term) after a decision, 0 after the last one, and sum after an idle
  // step.
  const int64_t slots = lesson.carries_on.size(0);
  const Tensor passed_on = (lesson.links.continues * discount).unsqueeze(2);
  const std::vector<Tensor> kept =
      (passed_on + (1 - lesson.links.closed).unsqueeze(2)).split(slots);
  const Tensor added = passed_on * terms;
  if (!carried_.defined()) carried_ = at::zeros_like(added.narrow(0, 0, slots));

  const Tensor sums = at::cat({carried_, added});
  const std::vector<Tensor> before = sums.split(slots);
  for (int64_t step = 0; step < std::ssize(kept); ++step) {
    if (step == lesson.lead_steps) before[step].mul_(lesson.carries_on.unsqueeze(2));
    before[step + 1].addcmul_(kept[step], before[step]);
  }
  carried_ = before.back().clone();
  return sums.narrow(0, 0, terms.size(0));
}

}  // namespace troupe
