// A critic in which each agent attends to the others' observations, after Iqbal and Sha (2019). Its
// weights do not grow with the number of agents.
//
//   cp examples/extensions/attention_critic.cc extensions/
//   scripts/troupe train configs/spread_mappo.yaml algorithm.extensions.attention_critic.heads=2
#include <cmath>
#include <vector>

#include "learner/ppo/extension.h"
#include "learner/tensors/network.h"
#include "play/architecture.h"

namespace troupe {
namespace {

class AttentionCritic : public CriticModel {
 public:
  AttentionCritic(LooseSettings& settings, const RunPlan& plan)
      : agents_(plan.env.agent_count()),
        heads_(settings.Integer("heads", 4, 1, 64)),
        width_(heads_ * settings.Integer("head_width", 16, 1, 256)) {
    if (plan.env.groups.size() > 1)
      settings.Refuse("it needs agents that all have the same spaces");
    if (ViewOfCritics(plan).state) settings.Refuse("it needs algorithm.critic_input=observations");
    const auto observed = static_cast<int>(plan.env.groups[0].observation.size());
    parts_ = {{observed, {DenseLayer{width_}}},
              {width_, {DenseLayer{3 * width_}}},  // queries, keys and values
              {2 * width_, {DenseLayer{width_}}},
              {width_, {DenseLayer{1}}}};
  }

  std::vector<Quantity> quantities() const override {
    return {{"self_attention", "The share of an agent's attention that goes to itself."}};
  }

  Tensor InitialParameters(int64_t /*inputs*/, RandomStream random) const override {
    std::vector<Tensor> parameters;
    parameters.reserve(parts_.size());
    for (const NetworkShape& part : parts_)
      parameters.push_back(troupe::InitialParameters(part, 1, 0, RandomStream(random.Bits())));
    return at::cat(parameters);
  }

  Valuation Forward(const Tensor& parameters, const Tensor& inputs) const override {
    int64_t offset = 0;
    const auto take = [&](int64_t size) {
      return parameters.narrow(0, (offset += size) - size, size);
    };
    const auto linear = [&](const NetworkShape& part, const Tensor& x) {
      const Tensor weight = take(int64_t{part.outputs()} * part.inputs).view({part.outputs(), -1});
      return at::linear(x, weight, take(part.outputs()));
    };
    // [sample][agent][feature]
    const Tensor own = linear(parts_[0], inputs.unflatten(1, {agents_, -1})).relu();
    // Each is [sample][head][agent][feature].
    const std::vector<Tensor> qkv =
        linear(parts_[1], own).unflatten(2, {3, heads_, -1}).permute({2, 0, 3, 1, 4}).unbind();
    const Tensor attention = (qkv[0].matmul(qkv[1].mT()) / std::sqrt(qkv[0].size(3))).softmax(3);
    const Tensor gathered = attention.matmul(qkv[2]).transpose(1, 2).flatten(2);
    const Tensor hidden = linear(parts_[2], at::cat({own, gathered}, 2)).relu();
    return {.values = linear(parts_[3], hidden).squeeze(2).t(),
            .statistics = {attention.diagonal(0, 2, 3).mean({1, 2}).sum()}};
  }

 private:
  int agents_;
  int heads_;
  int width_;
  std::vector<NetworkShape> parts_;  // one dense layer each, in the order of their parameters
};

const bool registered = RegisterExtension<AttentionCritic>("attention_critic");

}  // namespace
}  // namespace troupe
