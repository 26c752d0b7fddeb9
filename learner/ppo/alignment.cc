#include "learner/ppo/alignment.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

namespace troupe {
namespace {

// Calls see(a, b) for each two lead decisions of one slot, and for each with itself.
void ForEachPair(const Batch& batch,
                 absl::FunctionRef<void(const Batch::Lead&, const Batch::Lead&)> see) {
  const auto slot = [&](const Batch::Lead& lead) {
    return lead.frame.row % batch.trajectory.lane_count();
  };
  for (auto first = batch.leads.begin(), end = first; first != batch.leads.end(); first = end) {
    end = std::find_if(first, batch.leads.end(),
                       [&](const Batch::Lead& lead) { return slot(lead) != slot(*first); });
    for (const Batch::Lead& a : std::span(first, end)) {
      for (const Batch::Lead& b : std::span(first, end)) see(a, b);
    }
  }
}

Tensor DecisionsUnderWay(const Batch& batch, const at::TensorOptions& host) {
  const Trajectory& round = batch.trajectory;
  const int64_t none = batch.links.rows();
  const int64_t agents = batch.links.link().spec().width;
  Tensor under_way = at::empty({none, agents}, host);
  auto* const table = under_way.data_ptr<int64_t>();
  auto* next = std::fill_n(table, round.row(batch.lead_steps, 0) * agents, none);
  ForEachPair(batch, [&](const Batch::Lead& own, const Batch::Lead& other) {
    if (other.made_at <= own.made_at) table[own.frame.row * agents + other.agent] = other.frame.row;
  });

  std::vector<int64_t> latest(round.lane_count() * agents, none);
  for (const Batch::Lead& lead : batch.leads) {
    if (const int64_t slot = lead.frame.row % round.lane_count();
        *round.lanes.restarted().Row<uint8_t>(slot) == 0)
      latest[slot * agents + lead.agent] = lead.frame.row;
  }
  for (int step = batch.lead_steps; step < round.steps; ++step) {
    const int64_t first_row = round.row(step, 0);
    const auto* active = round.frames.active().Row<uint8_t>(first_row);
    const auto* exits = round.outcomes.exits().Row<Ending>(first_row);
    for (int slot = 0, i = 0; slot < round.lane_count(); ++slot) {
      const bool ends = round.ending(step, slot) != Ending::kNone;
      for (int agent = 0; agent < agents; ++agent, ++i) {
        if (active[i] != 0) latest[i] = first_row + slot;
        *next++ = latest[i];
        if (ends || exits[i] != Ending::kNone) latest[i] = none;
      }
    }
  }
  return under_way;
}

Tensor LeadRows(const Batch& batch, const at::TensorOptions& host) {
  Tensor rows = at::empty({2, std::ssize(batch.leads)}, host);
  auto* now = rows.data_ptr<int64_t>();
  auto* earlier = now + batch.leads.size();
  for (const Batch::Lead& lead : batch.leads) {
    *now++ = lead.frame.row;
    *earlier++ = lead.frame.earlier_row;
  }
  return rows;
}

}  // namespace

Alignment::Lesson Alignment::Prepare(const Batch& batch, const LinkTensors& links) {
  const at::Device device = links.closed.device();
  const auto host = at::TensorOptions(at::kLong).pinned_memory(device.is_cuda());
  const Lanes& lanes = batch.trajectory.lanes;
  return {.links = links,
          .under_way = DecisionsUnderWay(batch, host).to(device, /*non_blocking=*/true),
          .lead_rows = LeadRows(batch, host).to(device, /*non_blocking=*/true),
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
  return at::addcmul(advantages, past, SumOthers(lesson, advantages), alignment.beta());
}

Tensor Alignment::SumOthers(const Lesson& lesson, const Tensor& advantages) {
  const Tensor present = at::constant_pad_nd(advantages * lesson.links.closed, {0, 0, 0, 1})
                             .gather(0, lesson.under_way);
  const Tensor earlier = std::exchange(others_, present.sum(1, /*keepdim=*/true) - present);
  if (earlier.defined())
    others_.index_add_(0, lesson.lead_rows[0], earlier.index_select(0, lesson.lead_rows[1]));
  return others_;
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
