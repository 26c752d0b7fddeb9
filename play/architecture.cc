#include "play/architecture.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/setting_error.h"
#include "core/status.h"
#include "play/algorithms.h"

namespace troupe {
namespace {

constexpr int64_t kMaxWeights = 64'000'000;  // so that a policy fits in one message

// `count` observations end to end, with their grids moved to the front.
NetworkInput InputOf(const v1::ModelConfig& model, const ObservationSpace& space, int count = 1) {
  const bool convolved =
      model.encoder() == v1::ENCODER_CONVOLUTIONAL ||
      (model.encoder() == v1::ENCODER_AUTO && (space.grid.pixels || model.convolutions_size() > 0));
  return {.size = count * space.size(),
          .grid = space.grid,
          .grids = convolved && space.grid.size() > 0 ? count : 0,
          .flat_pixels = space.grid.pixels && !convolved};
}

NetworkInput AllObservations(const RunPlan& plan) {
  const std::vector<AgentGroup>& groups = plan.env.groups;
  if (groups.size() == 1)
    return InputOf(plan.config.model(), groups[0].observation, groups[0].size());
  NetworkInput input;
  for (const AgentGroup& group : groups) {
    input.size += group.size() * group.observation.size();
    input.flat_pixels |= group.observation.grid.pixels;
  }
  return input;
}

// Ends at the first layer that does not fit.
std::vector<Convolution> Encoder(const v1::ModelConfig& model, const NetworkInput& input) {
  std::vector<Convolution> layers;
  Grid grid = input.grid;
  const auto add = [&](int filters, int kernel, int stride, int padding) {
    if (!layers.empty() && !layers.back().Takes(NetworkShape::kMaxWidth)) return;
    layers.push_back({grid, input.grids, filters, kernel, stride, padding, Activation::kRelu});
    grid = layers.back().Result();
  };
  for (const v1::ConvolutionConfig& layer : model.convolutions())
    add(layer.filters(), layer.kernel(), layer.stride(), layer.padding());
  if (!layers.empty()) return layers;

  if (std::min(grid.height, grid.width) >= 36) {  // those of Mnih et al. (2013)
    add(16, 8, 4, 0);
    add(32, 4, 2, 0);
  } else {
    add(16, 3, 1, 1);
    add(32, 3, 2, 1);
  }
  constexpr int kMostCells = 144;
  constexpr int kMostHalvings = 16;
  for (int i = 0; i < kMostHalvings && int64_t{grid.height} * grid.width > kMostCells; ++i)
    add(32, 3, 2, 1);
  return layers;
}

NetworkShape MakeShape(const v1::ModelConfig& model, const NetworkInput& input, int outputs) {
  NetworkShape shape{.inputs = static_cast<int>(input.size)};
  const auto pixels = static_cast<int>(input.grid.pixels ? input.grids * input.grid.size() : 0);
  if (const int others = shape.inputs - pixels - input.ids;
      (model.normalize_observations() || input.flat_pixels) && others > 0)
    shape.layers.emplace_back(Standardization{.first = pixels, .count = others});
  if (input.grids > 0) {
    for (const Convolution& layer : Encoder(model, input)) shape.layers.emplace_back(layer);
  }
  const Activation activation =
      model.activation() == v1::ACTIVATION_RELU ? Activation::kRelu : Activation::kTanh;
  for (const int width : model.hidden()) {
    shape.layers.emplace_back(DenseLayer{width, activation});
    if (model.layer_norm()) shape.layers.emplace_back(LayerNorm());
  }
  if (model.recurrent()) {
    shape.layers.emplace_back(DenseLayer{3 * model.recurrent_size()});
    shape.layers.emplace_back(Gru{model.recurrent_size()});
    if (model.layer_norm()) shape.layers.emplace_back(LayerNorm());
  }
  shape.layers.emplace_back(DenseLayer{outputs});
  return shape;
}

v1::ModelConfig FeedForward(const RunPlan& plan) {
  v1::ModelConfig model = plan.config.model();
  model.clear_recurrent();
  return model;
}

// The agent's observation, what the global critic reads, and the agent's id.
NetworkInput AgentSpecific(const RunPlan& plan, const PolicySpec& policy) {
  const NetworkInput global = CriticInput(plan, nullptr);
  NetworkInput input = InputOf(plan.config.model(), plan.env.groups[policy.group].observation);
  input.ids = policy.size();
  input.size += global.size + input.ids;
  input.flat_pixels |= global.flat_pixels || global.grid.pixels;
  return input;
}

NetworkInput WithActions(NetworkInput input, const RunPlan& plan) {
  input.ids += static_cast<int>(JointActionStart(plan, nullptr));
  input.size += JointActionStart(plan, nullptr);
  return input;
}

// The networks that only the learner runs for a policy, alone or with others.
std::vector<NetworkShape> CriticsOf(const RunPlan& plan, const PolicySpec& policy) {
  const AlgorithmTraits traits = TraitsOf(plan.config.algorithm());
  if (traits.family == Family::kDeterministic) return {ActionCriticShape(plan, policy)};
  if (traits.mixing == Mixing::kMonotonic) return {HypernetworkShape(plan)};
  if (traits.family == Family::kQLearning) return {};
  std::vector shapes = {CriticShape(plan, ViewOfCritics(plan).own_observation ? &policy : nullptr)};
  if (plan.config.algorithm().advantage() == v1::ADVANTAGE_COUNTERFACTUAL)
    shapes.push_back(CounterfactualShape(plan, policy));
  return shapes;
}

absl::Status Check(const NetworkShape& shape, const std::string& whose, std::string_view advice) {
  if (!shape.IsSound()) {
    const Grid grid = shape.Find<Convolution>().value_or(Convolution()).grid;
    return SettingError("model.convolutions", "the convolutions do not suit the ", grid.height, "x",
                        grid.width, " grid of ", whose,
                        ": a kernel is larger than what is left of "
                        "it, or a layer has over ",
                        NetworkShape::kMaxWidth, " outputs");
  }
  if (shape.parameter_count() <= kMaxWeights) return absl::OkStatus();
  return SettingError("model.hidden", whose, " would have ", shape.parameter_count(),
                      " weights, and the limit is ", kMaxWeights, "; lower model.hidden", advice);
}

}  // namespace

CriticView ViewOfCritics(const RunPlan& plan) {
  const v1::AlgorithmConfig& algorithm = plan.config.algorithm();
  if (!TraitsOf(algorithm).centralized) return {.own_observation = true};
  const bool state = ReadsState(algorithm) && plan.env.state.size() > 0;
  return {.own_observation = algorithm.critic_input() == v1::CRITIC_INPUT_AGENT_SPECIFIC,
          .state = state,
          .all_observations = !state};
}

NetworkInput PolicyInput(const RunPlan& plan, const PolicySpec& policy) {
  NetworkInput input = InputOf(plan.config.model(), plan.env.groups[policy.group].observation);
  input.ids = plan.config.model().agent_id() ? policy.size() : 0;
  input.size += input.ids;
  return input;
}

NetworkInput CriticInput(const RunPlan& plan, const PolicySpec* policy) {
  const CriticView view = ViewOfCritics(plan);
  if (policy == nullptr)
    return view.state ? InputOf(plan.config.model(), plan.env.state) : AllObservations(plan);
  return view.state || view.all_observations ? AgentSpecific(plan, *policy)
                                             : PolicyInput(plan, *policy);
}

NetworkShape PolicyShape(const RunPlan& plan, const PolicySpec& policy) {
  const ActionSpace& space = plan.env.groups[policy.group].action;
  NetworkShape shape = MakeShape(plan.config.model(), PolicyInput(plan, policy), space.outputs());
  if (TraitsOf(plan.config.algorithm()).head == Head::kStochastic)
    shape.log_stds = space.dimensions();
  return shape;
}

NetworkShape CriticShape(const RunPlan& plan, const PolicySpec* policy) {
  return MakeShape(plan.config.model(), CriticInput(plan, policy),
                   policy != nullptr ? 1 : plan.env.agent_count());
}

int64_t JointActionStart(const RunPlan& plan, const PolicySpec* policy) {
  int64_t start = 0;
  for (const PolicySpec& earlier : plan.policies) {
    if (&earlier == policy) break;
    start += int64_t{earlier.size()} * plan.env.groups[earlier.group].action.outputs();
  }
  return start;
}

NetworkShape HypernetworkShape(const RunPlan& plan) {
  const v1::AlgorithmConfig& algorithm = plan.config.algorithm();
  v1::ModelConfig model = FeedForward(plan);
  model.clear_hidden();
  model.add_hidden(algorithm.hypernetwork_size());
  // With ReLU the mixer's weights grow without bound away from the data, and values run away.
  model.set_activation(v1::ACTIVATION_TANH);
  return MakeShape(model, CriticInput(plan, nullptr),
                   (plan.env.agent_count() + 2) * algorithm.mixer_size() + 1);
}

NetworkShape ActionCriticShape(const RunPlan& plan, const PolicySpec& policy) {
  return MakeShape(FeedForward(plan), WithActions(CriticInput(plan, nullptr), plan), policy.size());
}

NetworkShape CounterfactualShape(const RunPlan& plan, const PolicySpec& policy) {
  return MakeShape(FeedForward(plan), WithActions(AgentSpecific(plan, policy), plan),
                   plan.env.groups[policy.group].action.logits() + 1);
}

absl::Status CheckNetworks(const RunPlan& plan) {
  for (const PolicySpec& policy : plan.policies)
    TROUPE_RETURN_IF_ERROR(
        Check(PolicyShape(plan, policy), "the policy \"" + policy.name + "\"", ""));
  for (const PolicySpec& policy : plan.policies) {
    for (const NetworkShape& shape : CriticsOf(plan, policy))
      TROUPE_RETURN_IF_ERROR(
          Check(shape, "the critic", ", or show it less with algorithm.critic_input, ippo or iql"));
  }
  return absl::OkStatus();
}

}  // namespace troupe
