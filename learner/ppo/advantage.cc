#include "learner/ppo/advantage.h"

#include <vector>

namespace troupe {

Tensor EstimateAdvantages(const LinkTensors& links, const Tensor& values, int64_t slots,
                          double gamma, double lambda) {
  // delta = r + gamma V(next) - V
  const Tensor next_values = values.gather(0, links.next_frame);
  const Tensor advantages = at::addcmul(links.reward, links.bootstraps, next_values, gamma)
                                .sub_(values.narrow(0, 0, links.reward.size(0)))
                                .mul_(links.closed);
  // A = delta + gamma lambda A(next). An idle step hands the next decision's advantage back
  // unchanged.
  const Tensor trace = (1 - links.closed).add_(links.continues, gamma * lambda);
  const std::vector<Tensor> at_step = advantages.split(slots);
  const std::vector<Tensor> trace_at_step = trace.split(slots);
  for (size_t step = at_step.size() - 1; step > 0; --step) {
    at_step[step - 1].addcmul_(trace_at_step[step - 1], at_step[step]);
  }
  return advantages.mul_(links.closed);
}

}  // namespace troupe
