// An extra loss term: a penalty on the KL divergence from the policy that acted, beyond an
// allowance.
//
//   cp examples/extensions/kl_penalty.cc extensions/
//   scripts/troupe train configs/spread_mappo.yaml algorithm.extensions.kl_penalty.weight=2
#include <vector>

#include "learner/ppo/extension.h"

namespace troupe {
namespace {

class KlPenalty : public LossTerm {
 public:
  KlPenalty(LooseSettings& settings, const RunPlan& /*plan*/)
      : weight_(settings.Number("weight", 1, 0, 1e6)),
        allowance_(settings.Number("allowance", 0.01, 0, 100)) {}

  std::vector<Quantity> quantities() const override {
    return {{"excess_kl", "KL divergence per sample beyond the penalty's allowance."}};
  }

  Objective Evaluate(const PolicyStep& step) const override {
    // r - 1 - log r is an unbiased estimate of it that is never negative.
    const Tensor divergence = step.log_ratio.expm1() - step.log_ratio;
    const Tensor excess = (divergence - allowance_).relu().sum();
    return {.loss = weight_ * excess, .statistics = {excess}};
  }

 private:
  double weight_;
  double allowance_;
};

const bool registered = RegisterExtension<KlPenalty>("kl_penalty");

}  // namespace
}  // namespace troupe
