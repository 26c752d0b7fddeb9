// What a researcher adds to MAPPO or IPPO in one file under extensions/. See docs/extending.md.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/loose_settings.h"
#include "core/random.h"
#include "learner/algorithm.h"
#include "learner/tensors/descent.h"
#include "learner/tensors/heads.h"
#include "learner/tensors/torch.h"
#include "play/run_plan.h"

namespace troupe {

// Its functions are called from several threads at once, and on a GPU they are recorded as a graph.
// So they must change nothing, draw no random numbers, and never read a tensor's value.
class Extension {
 public:
  Extension() = default;
  Extension(const Extension&) = delete;
  Extension& operator=(const Extension&) = delete;
  virtual ~Extension() = default;

  // One for each of the statistics that it gives. Those are sums over samples, and appear as means
  // in metrics.csv and Prometheus.
  virtual std::vector<Quantity> quantities() const { return {}; }
};

// Part of a minibatch. Samples are the last axis.
struct PolicyStep {
  const ActionSpace& space;
  Tensor outputs;  // [output][sample]: logits, before any mask, and then the Gaussian's mean
  Likelihood likelihood;
  Tensor log_ratio;  // [head][sample], against the policy that acted
  Tensor advantage;  // [1][sample]
};

// Is added to every policy's loss.
class LossTerm : public Extension {
 public:
  // The loss is a sum over the samples too.
  virtual Objective Evaluate(const PolicyStep& step) const = 0;
};

struct Valuation {
  Tensor values;  // [agent][sample]
  std::vector<Tensor> statistics;
};

// Takes the place of MAPPO's global critic's layers. It has no recurrent state.
class CriticModel : public Extension {
 public:
  // One flat tensor on the CPU, for inputs of that many numbers.
  virtual Tensor InitialParameters(int64_t inputs, RandomStream random) const = 0;
  // `inputs` is [sample][number]: the state, or else all the observations end to end.
  virtual Valuation Forward(const Tensor& parameters, const Tensor& inputs) const = 0;
};

using ExtensionFactory = std::function<std::unique_ptr<Extension>(LooseSettings&, const RunPlan&)>;

// Returns true, to initialise a constant with.
bool RegisterExtension(std::string_view name, ExtensionFactory make);

// For a class that is constructed from its settings and the plan, which outlives it.
template <typename Type>
bool RegisterExtension(std::string_view name) {
  return RegisterExtension(name, [](LooseSettings& settings, const RunPlan& plan) {
    return std::make_unique<Type>(settings, plan);
  });
}

// Those that `algorithm.extensions` names.
struct Extensions {
  static absl::StatusOr<Extensions> Make(const RunPlan& plan);

  std::vector<std::unique_ptr<Extension>> all;
  std::vector<const LossTerm*> loss_terms;
  const CriticModel* critic = nullptr;
};

}  // namespace troupe
