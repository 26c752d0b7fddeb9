#include "learner/tensors/heads.h"

#include <cmath>
#include <numbers>
#include <tuple>
#include <vector>

#include "nn/categorical.h"

namespace troupe {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// One head's log-probabilities and entropy. Left to autograd, their backward pass takes twice the
// operations and exponentiates the logits again.
// NOLINTBEGIN(readability-identifier-naming): LibTorch calls these by name.
struct CategoricalFunction : torch::autograd::Function<CategoricalFunction> {
  static variable_list forward(AutogradContext* context, const Tensor& logits,
                               const Tensor& action) {
    const Tensor log_p = logits.log_softmax(0);
    const Tensor p = log_p.exp();
    const Tensor p_log_p = p * log_p;
    const Tensor negative_entropy = p_log_p.sum(0, /*keepdim=*/true);
    context->save_for_backward({action, p, p_log_p, negative_entropy});
    return {log_p.gather(0, action), negative_entropy.sum().neg_()};
  }

  // d log p(a) / d logit = onehot(a) - p, and d H / d logit = -p log p - p H.
  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto& [action, p, p_log_p, negative_entropy] =
        std::tie(saved[0], saved[1], saved[2], saved[3]);
    const auto& [of_log_prob, of_entropy] = std::tie(gradients[0], gradients[1]);
    const Tensor gradient = p * (negative_entropy * of_entropy).sub_(of_log_prob);
    return {gradient.addcmul_(p_log_p, of_entropy, -1).scatter_add_(0, action, of_log_prob),
            Tensor()};
  }
};
// NOLINTEND(readability-identifier-naming)

Likelihood OneCategorical(const Tensor& logits, const Tensor& action) {
  const variable_list results = CategoricalFunction::apply(logits, action);
  return {.log_prob = results[0], .entropy = results[1]};
}

}  // namespace

Tensor Masked(const Tensor& logits, const Tensor& legal) {
  return legal.defined() ? logits.masked_fill(legal.eq(0), kMaskedLogit) : logits;
}

std::vector<Tensor> SplitParts(const ActionSpace& space, const Tensor& outputs) {
  if (space.heads() == 1) return {outputs};
  std::vector<int64_t> sizes(space.choices.begin(), space.choices.end());
  if (space.continuous()) sizes.push_back(space.dimensions());
  return outputs.split_with_sizes(sizes);
}

Tensor OfActions(const ActionSpace& space, const Tensor& values, const Tensor& actions) {
  const Tensor chosen = actions.to(at::kLong);
  Tensor sum;
  for (int64_t p = 0; const Tensor& part : SplitParts(space, values)) {
    const Tensor value = part.gather(0, chosen.narrow(0, p++, 1));
    sum = sum.defined() ? sum + value : value;
  }
  return sum;
}

Likelihood Categorical(absl::Span<const int> choices, const Tensor& logits, const Tensor& legal,
                       const Tensor& actions) {
  const Tensor masked = Masked(logits, legal);
  if (choices.size() == 1) return OneCategorical(masked, actions);

  std::vector<Tensor> log_probs;
  std::vector<Tensor> entropies;
  for (const Tensor& part :
       masked.split_with_sizes(std::vector<int64_t>(choices.begin(), choices.end()))) {
    const Likelihood head = OneCategorical(part, actions.narrow(0, std::ssize(log_probs), 1));
    log_probs.push_back(head.log_prob);
    entropies.push_back(head.entropy);
  }
  return {.log_prob = at::cat(log_probs), .entropy = at::stack(entropies).mean()};
}

Likelihood ActionLikelihood(const ActionSpace& space, const Tensor& outputs, const Tensor& log_std,
                            const Tensor& legal, const Tensor& actions) {
  if (space.parts() == 0) return Gaussian(outputs, log_std, actions);
  if (!space.continuous()) return Categorical(space.choices, outputs, legal, actions.to(at::kLong));
  const Likelihood discrete = Categorical(space.choices, outputs.slice(0, 0, space.logits()), legal,
                                          actions.slice(0, 0, space.parts()).to(at::kLong));
  const Likelihood box =
      Gaussian(outputs.slice(0, space.logits()), log_std, actions.slice(0, space.parts()));
  return {.log_prob = at::cat({discrete.log_prob, box.log_prob}),
          .entropy = (discrete.entropy * space.parts() + box.entropy) / space.heads()};
}

Likelihood Gaussian(const Tensor& mean, const Tensor& log_std, const Tensor& actions) {
  const auto dimensions = static_cast<double>(log_std.numel());
  const Tensor z = (actions - mean) * (-log_std).exp().unsqueeze(1);
  const Tensor log_peak = -log_std.sum() - dimensions * std::log(2 * std::numbers::pi) / 2;
  return {.log_prob = at::sub(log_peak, (z * z).sum(0, /*keepdim=*/true), 0.5),
          .entropy = (dimensions / 2 - log_peak) * mean.size(1)};
}

}  // namespace troupe
