#include "learner/tensors/heads.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "nn/categorical.h"

namespace troupe {
namespace {

Likelihood OneCategorical(const Tensor& logits, const Tensor& action) {
  const Tensor log_probs = logits.log_softmax(0);
  return {.log_prob = log_probs.gather(0, action), .entropy = -(log_probs.exp() * log_probs).sum()};
}

}  // namespace

Likelihood Categorical(absl::Span<const int> choices, const Tensor& logits, const Tensor& legal,
                       const Tensor& actions) {
  const Tensor masked = legal.defined() ? logits.masked_fill(legal.eq(0), kMaskedLogit) : logits;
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

Likelihood Gaussian(const Tensor& mean, const Tensor& log_std, const Tensor& actions) {
  const auto dimensions = static_cast<double>(log_std.numel());
  const Tensor z = (actions - mean) * (-log_std).exp().unsqueeze(1);
  const Tensor log_peak = -log_std.sum() - dimensions * std::log(2 * std::numbers::pi) / 2;
  return {.log_prob = at::sub(log_peak, (z * z).sum(0, /*keepdim=*/true), 0.5),
          .entropy = (dimensions / 2 - log_peak) * mean.size(1)};
}

}  // namespace troupe
